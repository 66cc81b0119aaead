// A table's profile, as an agent is shown it.
#pragma once

#include "authoring/survey.h"

namespace steelyard {

/// `table`, `rows`, `columns` and the table's declared keys. It holds no value of a column that looks personal.
Json table_report(std::string_view name, Survey& survey);

}  // namespace steelyard
