// Whether two sets of times differ by more than chance. Values are the logarithms of times.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace gpubench {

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
