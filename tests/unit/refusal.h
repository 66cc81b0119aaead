// Catches the Error that a test expects.
#pragma once

#include <gtest/gtest.h>

#include "base/error.h"

namespace steelyard {

Error refusal(auto&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "Nothing was refused.";
  return {"", ""};
}

}  // namespace steelyard
