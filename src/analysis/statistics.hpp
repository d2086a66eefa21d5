#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "src/results/results.hpp"

namespace gpubench {

constexpr std::size_t samples_for_95_percent = 6;

/// The interval comes from order statistics, so it assumes nothing about the distribution.
/// Fewer samples than that cannot reach 95%, and it is then their whole range.
Estimate estimate_median(std::vector<double> samples);

/// The geometric mean of the faster half. Disturbance only adds time, and unlike a quantile, this
/// does not jump on a host that has two speeds.
double undisturbed_time(std::vector<double> turns);

/// Half the interval's width, over the median.
double uncertainty(const Estimate& estimate);

/// The value at `x` of the straight line, on log-log axes, through two points.
double on_log_line(double x, std::pair<double, double> from, std::pair<double, double> to);

/// The same through a curve's neighbouring points. Empty beyond its ends.
std::optional<double> on_log_curve(double x, const std::map<double, double>& curve);

/// A row's one measurement, or the median of its repetitions.
Estimate time_of(const Row& row);

}  // namespace gpubench
