// A run that gives a whole-number parameter several values has curves along that parameter too.
#pragma once

#include <vector>

#include "src/analysis/series.hpp"

namespace gpubench {

/// A series along each such parameter, for each size and each setting of the others.
std::vector<Series> param_series_in(const Results& results);

/// Every row once: each workload and type along its axis with the most values.
std::vector<Series> along_longest_axes(const Results& results);

/// Each workload and type along every axis that has several values, or else along its one size.
std::vector<Series> along_all_axes(const Results& results);

}  // namespace gpubench
