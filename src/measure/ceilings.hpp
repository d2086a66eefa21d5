#pragma once

#include <functional>
#include <set>

#include "src/measure/environment.hpp"
#include "src/measure/sampler.hpp"
#include "src/results/results.hpp"

namespace gpubench {

constexpr std::size_t chased_loads = 4096;  // in each call, for the latency of memory

using OnCeiling = std::function<void(Ceiling, double value)>;

/// Each measures those of `wanted` that are on its side. One whose memory cannot be had, or whose
/// units the hardware lacks, is left out.
void measure_host_ceilings(const std::set<Ceiling>& wanted, const Environment& environment,
                           HostCache cache, const OnCeiling& found);
void measure_gpu_ceilings(const std::set<Ceiling>& wanted, const Environment& environment,
                          const OnCeiling& found);

/// By the same sampler as every point, but not by the user's settings for points.
inline double median_seconds(const Probe& probe, const Clock& clock) {
  return sample(probe, {.time_limit = 0.2}, clock).time.median;
}

}  // namespace gpubench
