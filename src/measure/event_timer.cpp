#include "src/measure/sampler.hpp"

#include <algorithm>

namespace gpubench {
namespace {

// Beyond this the launch cost is under 0.1%, and a call may be more launches than a queue holds.
constexpr double longest_held_call = 0.01;

// One time-out may be the host being descheduled; several mean that the work waits for the device.
constexpr int hold_attempts = 3;

// Few enough that the driver queues them all without waiting for the held stream.
constexpr std::size_t most_calls = 64;
constexpr std::size_t most_held_launches = 512;

constexpr double shortest_sample = 2e-3;  // a pair of events costs 0.1% of this

}  // namespace

EventTimer::EventTimer(Device& gpu, bool may_hold, std::size_t launches)
    : gpu_(&gpu),
      may_hold_(may_hold && launches <= most_held_launches),
      largest_batch_(may_hold_ && launches > 1 ? std::min(most_held_launches / launches, most_calls)
                                               : most_calls) {}

Probe EventTimer::probe(const Call& queue_call, const Call& before) {
  return {
      [this, &queue_call, before](std::size_t calls) { return time(queue_call, before, calls); },
      before ? 1 : largest_batch_, shortest_sample};
}

double EventTimer::time(const Call& queue_call, const Call& before, std::size_t calls) {
  const auto queue_all = [&] {
    for (std::size_t k = 0; k < calls; ++k) queue_call();
  };
  for (int attempt = 1;; ++attempt) {
    last_was_held_ = may_hold_ && call_is_short_;
    if (before) before();
    if (const auto seconds = gpu_->time(queue_all, last_was_held_ ? Hold::yes : Hold::no)) {
      call_is_short_ = call_is_short_ || *seconds / static_cast<double>(calls) < longest_held_call;
      return *seconds;
    }
    may_hold_ = attempt < hold_attempts;
  }
}

}  // namespace gpubench
