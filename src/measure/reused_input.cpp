// Whether a call that works in place takes another time on what earlier calls left, as a sort does.
#include <algorithm>
#include <cmath>

#include "src/analysis/statistics.hpp"
#include "src/measure/prepared_case.hpp"

namespace gpubench {
namespace {

constexpr double most_rounds = 5;
constexpr double notable_ratio = 1.15;
constexpr double notable_seconds = 50e-9;  // single calls cannot be timed more finely
constexpr double long_call = 0.01;

}  // namespace

std::optional<double> PreparedCase::speedup_on_reused_input(const Point& point) {
  const PreparedVariant& variant = variants_.at(point.id.variant);
  Trial& trial = *variant.trial;
  const bool is_on_gpu = point.id.target == Target::gpu;
  const Timer timer = is_on_gpu ? Timer::resident : Timer::total;
  const bool is_long = variant.call_seconds > long_call;
  const Sampling once{.warm_up = 0, .exact_samples = 1, .is_warm = true};
  const Sampling briefly = is_long ? once : Sampling{.warm_up = 0, .exact_samples = 5};

  // As many calls as a row makes, since values may drift slowly, into denormals for one.
  trial.measure(timer, std::nullopt, is_long ? once : environment_->sampling, 1);
  if (is_on_gpu) trial.measure(Timer::d2h, Transfer::pageable, once, 1);
  const SavedState reused(*data_, *environment_);

  // Both are put in place before each call, so that only the values differ, and not the caches.
  trial.restore_input(true);
  const auto seconds_from = [&](const Arrays& start) {
    const CaseData::Start starting(*data_, start);
    return trial.measure(timer, std::nullopt, briefly, 1).time.median;
  };
  const double rounds =
      std::clamp(environment_->max_time / 8 / variant.call_seconds, 1.0, most_rounds);
  std::vector<double> ratios;
  while (ratios.size() + 1 <= rounds) {
    const double fresh = seconds_from(data_->originals());
    const double again = seconds_from(reused.arrays());
    const double ratio = fresh / again;
    const bool differs =
        std::abs(fresh - again) > notable_seconds && std::max(ratio, 1 / ratio) > notable_ratio;
    if (!differs || (!ratios.empty() && (ratio > 1) != (ratios[0] > 1))) {
      trial.restore_input(false);
      return std::nullopt;
    }
    ratios.push_back(ratio);
  }
  return estimate_median(ratios).median;
}

}  // namespace gpubench
