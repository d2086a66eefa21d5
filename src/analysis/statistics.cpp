#include "src/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace gpubench {
namespace {

/// How many samples the interval leaves out at each end: the most for which the chance that no
/// more than that many lie below the true median stays within 2.5%.
std::size_t left_out(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_chance = -n * std::numbers::ln2;  // of exactly k below; a logarithm, as it underflows
  double tail = 0;
  for (std::size_t k = 0;; ++k) {
    tail += std::exp(log_chance);
    if (tail > 0.025) return k == 0 ? 0 : k - 1;
    log_chance += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
}

}  // namespace

Estimate estimate_median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  const std::size_t outside = left_out(count);
  return {.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .low = samples[outside],
          .high = samples[count - 1 - outside]};
}

double undisturbed_time(std::vector<double> turns) {
  std::sort(turns.begin(), turns.end());
  turns.resize((turns.size() + 1) / 2);
  double logs = 0;
  for (const double turn : turns) logs += std::log(turn);
  return std::exp(logs / static_cast<double>(turns.size()));
}

double uncertainty(const Estimate& estimate) {
  return (estimate.high - estimate.low) / 2 / estimate.median;
}

double on_log_line(double x, std::pair<double, double> from, std::pair<double, double> to) {
  if (from.first == to.first) return from.second;
  const double fraction = std::log(x / from.first) / std::log(to.first / from.first);
  return from.second * std::pow(to.second / from.second, fraction);
}

std::optional<double> on_log_curve(double x, const std::map<double, double>& curve) {
  const auto above = curve.lower_bound(x);
  if (above == curve.end() || curve.begin()->first > x) return std::nullopt;
  return on_log_line(x, *std::prev(curve.upper_bound(x)), *above);
}

Estimate time_of(const Row& row) {
  if (row.repetitions.size() == 1) return row.repetitions[0].time;
  std::vector<double> medians(row.repetitions.size());
  std::ranges::transform(row.repetitions, medians.begin(),
                         [](const Measurement& one) { return one.time.median; });
  return estimate_median(std::move(medians));
}

}  // namespace gpubench
