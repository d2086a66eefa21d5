// From the turns that two sides took, to a speed-up and its interval at each position.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "src/analysis/speedups.hpp"
#include "src/analysis/statistics.hpp"

namespace gpubench {
namespace {

constexpr double drift_if_measured_again = 1.03;
constexpr double same_noise = 2;    // as a factor of size
constexpr double same_slope = 1.7;  // likewise

/// What the sides' turns at one position gave.
struct Passes {
  std::vector<std::size_t> numbers;
  std::vector<Round> times;          ///< of each pass, undisturbed
  std::vector<double> log_speedups;  ///< likewise
  std::vector<double> ratios;        ///< of each round

  void add(const PairedMeasurement& paired) {
    std::vector<double> baseline;
    std::vector<double> challenger;
    for (const Round& round : paired.rounds) {
      baseline.push_back(round.baseline);
      challenger.push_back(round.challenger);
      ratios.push_back(round.baseline / round.challenger);
    }
    numbers.push_back(paired.pass);
    times.push_back({undisturbed_time(baseline), undisturbed_time(challenger)});
    log_speedups.push_back(std::log(times.back().baseline / times.back().challenger));
  }
};

using PassesAt = std::map<std::size_t, Passes>;

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

/// The standard deviation from pass to pass, of one or more lists of values.
class PassScatter {
 public:
  void add(const std::vector<double>& values) {
    const double mean = mean_of(values);
    for (std::size_t pass = 0; pass < values.size(); ++pass) {
      from_mean_ += std::pow(values[pass] - mean, 2);
      if (pass > 0) from_last_ += std::pow(values[pass] - values[pass - 1], 2) / 2;
    }
    freedom_ += values.size() - 1;
  }

  /// Under a slow drift, successive passes differ less than others, and show only a part of it.
  [[nodiscard]] double deviation() const {
    if (from_last_ == 0) return 0;
    return std::sqrt(from_mean_ / freedom_) * std::max(1.0, from_mean_ / from_last_);
  }

 private:
  double from_mean_ = 0;
  double from_last_ = 0;
  double freedom_ = 0;
};

Estimate speedup_from(double log_speedup, double noise, double drift) {
  const double reach = std::hypot(noise, std::log(drift));
  return {std::exp(log_speedup), std::exp(log_speedup - reach), std::exp(log_speedup + reach)};
}

std::vector<const PassesAt::value_type*> within(double factor, std::size_t position,
                                                const PassesAt& all) {
  std::vector<const PassesAt::value_type*> found;
  for (auto other = all.lower_bound(std::ceil(position / factor));
       other != all.end() && other->first <= position * factor; ++other)
    found.push_back(&*other);
  return found;
}

/// One position has too few passes to show their scatter, so those nearby lend theirs.
Estimate by_own_passes(std::size_t position, const PassesAt& all) {
  constexpr double errors_for_95 = 2.57;  // Student's t, for six passes
  PassScatter scatter;
  for (const auto* other : within(same_noise, position, all))
    scatter.add(other->second.log_speedups);
  const Passes& own = all.at(position);
  const std::size_t count = own.log_speedups.size();
  const Estimate rounds = estimate_median(own.ratios);
  const double noise = errors_for_95 * scatter.deviation() / std::sqrt(count);
  return speedup_from(mean_of(own.log_speedups),
                      std::max(noise, std::log(rounds.high / rounds.low) / 2),
                      count > 1 ? drift_if_measured_again : drift_if_measured_once);
}

/// A pass's times at `distance` from some position, on a log axis.
struct Sample {
  std::size_t pass;
  double distance;
  Round times;
};

/// A side's time at distance 0. Each sample is moved there along the least-squares line. Whole
/// passes can be disturbed too, so again only the faster half counts.
double time_on_line(const std::vector<Sample>& samples, double Round::* side) {
  double centre = 0;
  for (const Sample& one : samples) centre += one.distance / samples.size();
  double rise = 0;
  double run = 0;
  for (const Sample& one : samples) {
    rise += (one.distance - centre) * std::log(one.times.*side);
    run += std::pow(one.distance - centre, 2);
  }
  std::vector<double> moved;
  moved.reserve(samples.size());
  for (const Sample& one : samples)
    moved.push_back(one.times.*side * std::exp(-one.distance * rise / run));
  return undisturbed_time(std::move(moved));
}

/// Empty unless the samples reach to both sides of distance 0.
std::optional<double> log_speedup_on_lines(const std::vector<Sample>& samples) {
  const auto [least, greatest] = std::ranges::minmax(samples, {}, &Sample::distance);
  if (least.distance > 0 || greatest.distance < 0 || least.distance == greatest.distance)
    return std::nullopt;
  return std::log(time_on_line(samples, &Round::baseline) /
                  time_on_line(samples, &Round::challenger));
}

/// Over a short range each time is a straight line, so close positions pool their passes. They
/// share a moment's noise, so the error comes from a jackknife: leaving out each block in turn.
std::optional<Estimate> by_local_line(std::size_t position, const PassesAt& all) {
  constexpr std::size_t blocks = 4;       // of passes in a row, which may share a drift
  constexpr double errors_for_95 = 3.18;  // Student's t, for that many
  std::vector<Sample> samples;
  std::map<std::size_t, std::size_t> block_of_pass;
  for (const auto* other : within(same_slope, position, all)) {
    const Passes& passes = other->second;
    const double distance = std::log(static_cast<double>(other->first) / position);
    for (std::size_t k = 0; k < passes.numbers.size(); ++k) {
      samples.push_back({passes.numbers[k], distance, passes.times[k]});
      block_of_pass.try_emplace(passes.numbers[k]);
    }
  }
  if (block_of_pass.size() < blocks) return std::nullopt;
  for (std::size_t rank = 0; auto& [pass, block] : block_of_pass)
    block = rank++ * blocks / block_of_pass.size();

  std::vector<double> without_each;
  for (std::size_t block = 0; block < blocks; ++block) {
    std::vector<Sample> others = samples;
    std::erase_if(others, [&](const Sample& one) { return block_of_pass.at(one.pass) == block; });
    const auto value = log_speedup_on_lines(others);
    if (!value) return std::nullopt;
    without_each.push_back(*value);
  }
  PassScatter scatter;
  scatter.add(without_each);
  const double error = scatter.deviation() * (blocks - 1) / std::sqrt(blocks);
  return speedup_from(mean_of(without_each), errors_for_95 * error, drift_if_measured_again);
}

}  // namespace

Speedups speedups_in_turns(const std::vector<const PairedMeasurement*>& measurements) {
  PassesAt all;
  for (const PairedMeasurement* paired : measurements) all[paired->position].add(*paired);
  Speedups speedups;
  for (const auto& [position, passes] : all) {
    const Estimate own = by_own_passes(position, all);
    Estimate speedup = by_local_line(position, all).value_or(own);
    // The curve may have a step here, as at the end of a cache, or these passes were unlucky.
    if (speedup.median < own.low || speedup.median > own.high)
      speedup = {own.median, std::min(own.low, speedup.low), std::max(own.high, speedup.high)};
    speedups[position] = {speedup, passes.numbers.size()};
  }
  return speedups;
}

}  // namespace gpubench
