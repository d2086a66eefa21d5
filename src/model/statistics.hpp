#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

constexpr std::size_t samples_for_95_percent = 6;

double median_of(std::vector<double> values);

/// The interval comes from order statistics, so it assumes nothing about the distribution. Under
/// six samples, those cannot reach 95%, and Student's t interval is used.
Estimate estimate_median(std::vector<double> samples);

/// The trimmed geometric mean, with Student's interval for that many values. One has none.
Estimate estimate_middle(const std::vector<double>& values);

/// `reach` is a logarithm. It stops at a millionfold, as two unlike values can give more than a
/// file can hold.
Estimate interval_around(double middle, double reach);

/// How far ratios vary from one pass to the next, pooled over several lists of them.
class PassScatter {
 public:
  /// The lists are from that many passes in all. Those of one pass share its noise.
  explicit PassScatter(std::size_t passes = 0) : passes_(passes) {}

  void add(const std::vector<double>& ratios);

  [[nodiscard]] bool is_known() const { return freedom_ > 0; }

  /// Half of Student's 95% interval for their mean, as a logarithm. Their own scatter counts if it
  /// is the larger.
  [[nodiscard]] double reach_for(const std::vector<double>& ratios) const;

 private:
  [[nodiscard]] double variance() const { return from_mean_ == 0 ? 0 : from_mean_ / freedom_; }

  double from_mean_ = 0;  ///< sums of squares
  double from_last_ = 0;
  double freedom_ = 0;
  std::size_t passes_;
};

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
Estimate swept_time_of(const Row& row);

/// What every finding and table goes by: its turns, if it took any.
inline Estimate time_of(const Row& row) { return row.refined ? *row.refined : swept_time_of(row); }

// Whether two sets of times differ by more than chance. Values are the logarithms of times.

/// A standard error, and the degrees of freedom of that estimate.
struct Noise {
  double error = 0;
  double freedom = 1;
};

/// Of a sum or difference, by Welch and Satterthwaite's rule.
Noise combined(Noise one, Noise other);

/// Of the middle of at least two values. From seven on, a fifth at each end counts as less extreme,
/// so that an outlier hides nothing.
Noise noise_of_middle(std::vector<double> values);

/// The chance that noise alone gives a change of `change` or more, by Student's t.
double chance_of(double change, Noise noise);

/// Mann and Whitney's test, which holds for any distribution.
class RankTest {
 public:
  /// The chance that `later` would rank this high or higher, were both from one source.
  double chance_of_rise(std::span<const double> earlier, std::span<const double> later);

 private:
  /// By the two counts: the chance of at most so many pairs that fall.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> tails_;
};

}  // namespace gpubench
