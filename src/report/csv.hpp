#pragma once

#include <string>

#include "src/report/json.hpp"

namespace gpubench {

/// A result file's `benchmarks`, in the columns of Google Benchmark's CSV and then gpubench's own.
/// With `and_recorded`, the rows of --gpu-from follow, marked. No text can act as a formula.
std::string csv_of(const Json& file, bool and_recorded);

}  // namespace gpubench
