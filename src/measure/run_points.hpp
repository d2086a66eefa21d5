#pragma once

#include <cstddef>
#include <functional>

#include "src/measure/runner.hpp"
#include "src/run/google_benchmark.hpp"

namespace gpubench {

/// Called before each row is measured.
using OnProgress = std::function<void(const RowId& row, std::size_t done, std::size_t total)>;

/// Measures every row of these points.
void run_points(const std::vector<Point>& points, const Schedule& schedule,
                const Environment& environment, Recorder& recorder,
                const Runner::OnOutput& on_output, const OnProgress& on_progress = {});

}  // namespace gpubench
