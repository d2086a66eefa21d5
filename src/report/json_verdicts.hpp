#pragma once

#include "src/report/json.hpp"

namespace gpubench {

/// `crossovers`, `param_crossovers` and `reuse`, as one object.
Json verdict_fields(const Results& results);

}  // namespace gpubench
