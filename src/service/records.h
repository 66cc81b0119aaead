// The operations that list a dataset's own rows.
#pragma once

#include "service/operation.h"

namespace steelyard {

Json select_rows(const Call& call);
Json rehearse_select_rows(const Call& call);

Json segment(const Call& call);
Json rehearse_segment(const Call& call);

}  // namespace steelyard
