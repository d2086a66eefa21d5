#pragma once

#include <optional>
#include <string>

#include "src/report/grid.hpp"
#include "src/results/results.hpp"

namespace gpubench {

struct Summary {
  std::string subject;
  Grid grid;
};

/// A line for each series, with its crossovers and best speed-ups. Empty unless several have any.
std::optional<Summary> summary_of(const Results& results);

}  // namespace gpubench
