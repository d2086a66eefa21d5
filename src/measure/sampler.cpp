#include "src/measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "src/analysis/statistics.hpp"

namespace gpubench {
namespace {

constexpr double wanted_uncertainty = 0.01;
constexpr double patience = 0.03;  // seconds to spend on a median that will not settle
constexpr std::size_t largest_host_batch = 1 << 20;

/// Returns how many calls make a sample. The fastest pass decides, as the first may be far slower.
std::size_t warm_up(const Probe& probe, double duration, const Clock& clock) {
  const double start = clock();
  double fastest = std::numeric_limits<double>::infinity();
  std::size_t batch = 1;
  while (true) {
    fastest = std::min(fastest, probe.time(batch) / static_cast<double>(batch));
    const double wanted = std::min(std::ceil(probe.shortest_sample / fastest),
                                   static_cast<double>(probe.largest_batch));
    // At most tenfold, in case a coarse clock read zero.
    const std::size_t next = std::clamp(static_cast<std::size_t>(wanted), batch, 10 * batch);
    if (next <= batch + (batch / 8) && clock() - start >= duration) return next;
    batch = next;
  }
}

bool has_converged(const std::vector<double>& samples) {
  return samples.size() >= samples_for_95_percent &&
         uncertainty(estimate_median(samples)) <= wanted_uncertainty;
}

}  // namespace

Probe host_probe(const Clock& clock, const Call& work, const Call& before) {
  const auto time = [&clock, &work, before](std::size_t calls) {
    if (before) before();
    return seconds_for(clock, [&] {
      for (std::size_t k = 0; k < calls; ++k) work();
    });
  };
  return {time, before ? 1 : largest_host_batch};
}

Measurement sample(const Probe& probe, const Sampling& sampling, const Clock& clock) {
  const double deadline = clock() + sampling.time_limit;
  const std::size_t batch =
      warm_up(probe, std::min(sampling.warm_up, sampling.time_limit / 4), clock);

  const double start = clock();
  std::vector<double> samples;
  std::size_t next_look = 0;  // looks thin out, so that sorting does not crowd out sampling
  while (true) {
    samples.push_back(probe.time(batch) / static_cast<double>(batch));
    const std::size_t count = samples.size();
    const double now = clock();
    const double spent = now - start;
    if (count == sampling.exact_samples) break;
    if (count >= fewest_samples && now + (spent / static_cast<double>(count)) > deadline) break;
    if (sampling.exact_samples || spent < sampling.min_time) continue;
    if (count >= samples_for_95_percent && spent >= patience) break;
    if (count < next_look) continue;
    if (has_converged(samples)) break;
    next_look = count + (count / 8);
  }
  return {.time = estimate_median(samples),
          .samples = samples.size(),
          .batch = batch,
          .converged = has_converged(samples)};
}

}  // namespace gpubench
