#pragma once

#include "src/analysis/series.hpp"
#include "src/report/grid.hpp"

namespace gpubench {

/// A row for each size and a column for each timer, with a key to the marks used.
Grid table_of(const Series& series, const Results& results);

}  // namespace gpubench
