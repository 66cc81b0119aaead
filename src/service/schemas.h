// The parameters and JSON Schemas that operations share. Use them inside a function, with `using namespace schemas`.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "service/operation.h"

namespace steelyard {
namespace schemas {

using enum Parameter::Use;

inline constexpr std::string_view text = R"({"type":"string"})";
inline constexpr std::string_view texts = R"({"type":"array","items":{"type":"string"}})";
inline constexpr std::string_view integer = R"({"type":"integer"})";
inline constexpr std::string_view boolean = R"({"type":"boolean"})";

inline constexpr std::string_view groups = R"({"type":"array","items":{"anyOf":[{"type":"string"},{"type":"object",
  "properties":{"field":{"type":"string"},"grain":{"type":"string"},"as":{"type":"string"}}}]}})";
inline constexpr std::string_view orders = R"({"type":"array","items":{"anyOf":[{"type":"string"},{"type":"object",
  "properties":{"key":{"type":"string"},"desc":{"type":"boolean"}}}]}})";
inline constexpr std::string_view filters =
    R"({"type":"array","items":{"type":"object","properties":{"field":{"type":"string"},
  "op":{"type":"string"},"value":{"description":"A value, or a list"}}}})";
inline constexpr std::string_view range =
    R"({"type":"object","properties":{"start":{"type":"string"},"end":{"type":"string"},
  "last":{"anyOf":[{"type":"string"},{"type":"object"}]},"this":{"type":"string"},"dimension":{"type":"string"}}})";
inline constexpr std::string_view period = R"({"anyOf":[{"type":"string"},{"type":"object"}]})";
inline constexpr std::string_view object_kind =
    R"({"type":"string","enum":["model","dataset","field","relationship","metric","segment","test"]})";
inline constexpr std::string_view object = R"({"type":"object"})";

inline constexpr Parameter fresh = {"fresh", boolean, "Read the rows anew, whatever is cached", Unlisted};

}  // namespace schemas

/// The query's keys, then `others`. Only one tool spells all of them out; the rest list the common ones in short.
std::vector<Parameter> query_and(bool in_full, std::initializer_list<Parameter> others);

}  // namespace steelyard
