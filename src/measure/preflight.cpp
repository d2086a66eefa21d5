#include "src/measure/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/measure/trial.hpp"

namespace gpubench {
namespace {

constexpr double slowest_rate = 1e8;  // bytes plus operations a second, before anything is known
constexpr double quick_pilot = 0.01;  // seconds at that rate
constexpr double slowest_load = 1e-6;
constexpr double interpreted_step = 1e-6;
constexpr std::size_t pilot_growth = 4;

double work_of(const Case& subject) {
  if (functions_of(subject) != nullptr) return subject.size * interpreted_step * slowest_rate;
  const Cost& cost = subject.declared.cost;
  return cost.bytes + cost.flops + (cost.dependent_loads * slowest_load * slowest_rate);
}

bool uses_device(const Point& point) {
  return point.id.target == Target::gpu && functions_of(*point.subject) == nullptr;
}

}  // namespace

void require_host_memory(double bytes, const Environment& environment) {
  if (bytes <= environment.max_memory) return;
  const bool in_gigabytes = bytes > 1e10;
  throw OutOfMemory(fmt::format(
      "needs {} of host memory and {} is allowed; --max-memory={:.0f}{} lifts the limit",
      format_bytes(bytes), format_bytes(environment.max_memory),
      std::ceil(bytes / (in_gigabytes ? 1e9 : 1e6)), in_gigabytes ? "GB" : "MB"));
}

double host_bytes_needed(const Point& point, const Environment& environment) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  const bool pins = std::ranges::any_of(point.rows, needs_pinning, &RowId::transfer);
  const bool shares = uses_device(point) && environment.gpu->info().shares_host_memory;
  const double copies = static_cast<int>(pins) + static_cast<int>(shares);
  const int threads = threads_for(variant, environment);
  return CaseData::bytes_needed(*point.subject) +
         (copies * demand_of(point.subject->declared).footprint_bytes) +
         static_cast<double>(variant.scratch_bytes ? variant.scratch_bytes(threads) : 0);
}

double free_gpu_memory(const Environment& environment) {
  return environment.gpu->info().shares_host_memory
             ? environment.max_memory
             : static_cast<double>(environment.gpu->free_memory());
}

GpuState wake_gpu(Gpu& gpu, const Clock& clock) {
  constexpr double longest_wait = 1;
  GpuState state = gpu.state();
  if (!is_idling(state)) return state;
  const Call work = gpu.waking_work();
  for (const double end = clock() + longest_wait; is_idling(state) && clock() < end;
       state = gpu.state())
    work();
  return state;
}

void require_runnable(const Point& point, const Environment& environment) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  if (!variant.skip_reason.empty()) throw Unavailable(variant.skip_reason);
  const double arrays = demand_of(point.subject->declared).footprint_bytes;
  if (uses_device(point) && !environment.gpu->info().shares_host_memory &&
      arrays > free_gpu_memory(environment)) {
    throw OutOfMemory(fmt::format(
        "needs {} of GPU memory and {} is free; choose smaller --sizes or another --device",
        format_bytes(arrays), format_bytes(free_gpu_memory(environment))));
  }
  require_host_memory(host_bytes_needed(point, environment), environment);
}

void Forecast::learn(const Case& subject, double call_seconds) {
  by_size_[subject.size] = {work_of(subject), call_seconds};
}

double Forecast::growth_from(std::size_t size, const Case& subject) const {
  constexpr double steepest = 3;
  const auto above_half = by_size_.upper_bound(size / 2);
  if (functions_of(subject) == nullptr || above_half == by_size_.begin()) return 1;
  const Known& smaller = std::prev(above_half)->second;
  const Known& larger = by_size_.at(size);
  if (smaller.seconds <= 0 || larger.seconds <= 0) return 1;
  return std::clamp(
      std::log(larger.seconds / smaller.seconds) / std::log(larger.work / smaller.work), 1.0,
      steepest);
}

double Forecast::call_seconds(const Case& subject, double enough, const Pilot& pilot) {
  std::size_t known_size = 0;
  Known known{slowest_rate, 1};
  if (const auto above = by_size_.upper_bound(subject.size); above != by_size_.begin()) {
    std::tie(known_size, known) = *std::prev(above);
  }
  const auto scaled_to = [&](const Case& other) {
    return known.seconds * std::pow(work_of(other) / known.work, growth_from(known_size, subject));
  };
  const auto scaled = [&] { return scaled_to(subject); };
  if (scaled() <= enough) return scaled();

  std::vector<Case> pilots;
  for (std::size_t size = subject.size; size > known_size; size /= pilot_growth) {
    pilots.push_back(declare_case(*subject.implementation, subject.series, size, subject.seed));
    const double work = work_of(pilots.back());  // a user may have declared far too little
    if (work < quick_pilot * slowest_rate && known.seconds * work / known.work <= enough) break;
  }
  // Short calls are mostly overhead, and scaling that up would skip points that fit.
  const double long_enough = std::max(enough / 32, quick_pilot);
  for (; !pilots.empty() && scaled() > enough; pilots.pop_back()) {
    // Leaving a cache looks like steep growth, so a pilot checks that, if it is short enough.
    const bool may_fit = known.seconds * work_of(subject) / known.work <= enough &&
                         scaled_to(pilots.back()) <= enough;
    if (known_size != 0 && known.seconds >= long_enough && !may_fit) break;
    known_size = pilots.back().size;
    known = by_size_[known_size] = {work_of(pilots.back()), pilot(pilots.back())};
  }
  return scaled();
}

}  // namespace gpubench
