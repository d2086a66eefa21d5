#include "src/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace gpubench {
namespace {

constexpr double undisturbed_share = 0.1;  // of the turns
constexpr std::size_t most_blocks = 8;
constexpr double errors_for_95 = 2.365;  // Student's t, for that many blocks

double quantile_of(const std::vector<double>& sorted, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

/// The standard error of the share of `turns` below `limit`, from consecutive blocks of them.
double error_of_share(const std::vector<double>& turns, double limit) {
  const std::size_t blocks = std::min(turns.size(), most_blocks);
  double squares = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    const auto begin = turns.begin() + (block * turns.size() / blocks);
    const auto end = turns.begin() + ((block + 1) * turns.size() / blocks);
    const double below = std::count_if(begin, end, [&](double turn) { return turn < limit; });
    squares += std::pow((below / (end - begin)) - undisturbed_share, 2);
  }
  const double if_independent = undisturbed_share * (1 - undisturbed_share) / turns.size();
  return std::sqrt(std::max(if_independent, squares / std::max<double>(blocks * (blocks - 1), 1)));
}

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

Estimate estimate_undisturbed(const std::vector<double>& turns) {
  std::vector<double> sorted = turns;
  std::sort(sorted.begin(), sorted.end());
  const double time = quantile_of(sorted, undisturbed_share);
  const double reach = errors_for_95 * error_of_share(turns, time);
  return {time, quantile_of(sorted, undisturbed_share - reach),
          quantile_of(sorted, undisturbed_share + reach)};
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
