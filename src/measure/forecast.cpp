#include "src/measure/forecast.hpp"

#include <algorithm>
#include <vector>

namespace gpubench {
namespace {

constexpr double slowest_rate = 1e8;  // bytes plus operations a second, before anything is known
constexpr double quick_pilot = 0.01;  // seconds at that rate
constexpr double slowest_load = 1e-6;
constexpr std::size_t pilot_growth = 4;

double work_of(const Case& subject) {
  const Cost& cost = subject.declared.cost;
  return cost.bytes + cost.flops + (cost.dependent_loads * slowest_load * slowest_rate);
}

}  // namespace

void Forecast::learn(const Case& subject, double call_seconds) {
  by_size_[subject.size] = {work_of(subject), call_seconds};
}

double Forecast::call_seconds(const Case& subject, double enough, const Pilot& pilot) {
  std::size_t known_size = 0;
  Known known{slowest_rate, 1};
  if (const auto above = by_size_.upper_bound(subject.size); above != by_size_.begin()) {
    std::tie(known_size, known) = *std::prev(above);
  }
  const auto scaled = [&] { return known.seconds * work_of(subject) / known.work; };
  if (scaled() <= enough) return scaled();

  std::vector<Case> ladder;
  for (std::size_t size = subject.size; size > known_size; size /= pilot_growth) {
    ladder.push_back(declare_case(*subject.implementation, subject.series, size, subject.seed));
    const double work = work_of(ladder.back());  // a user may have declared far too little
    if (work < quick_pilot * slowest_rate && known.seconds * work / known.work <= enough) break;
  }
  // Short calls are mostly overhead, and scaling that up would skip points that fit.
  const double believable = std::max(enough / 32, quick_pilot);
  for (; !ladder.empty() && scaled() > enough; ladder.pop_back()) {
    if (known_size != 0 && known.seconds >= believable) break;
    known_size = ladder.back().size;
    known = by_size_[known_size] = {work_of(ladder.back()), pilot(ladder.back())};
  }
  return scaled();
}

}  // namespace gpubench
