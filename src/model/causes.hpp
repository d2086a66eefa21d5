// What a trace blames time on, of a whole program or of one call in a race.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gpubench::trace {

enum class Cause : std::uint8_t {
  start_up,
  launches,
  waits,
  copies,
  allocations,
  small_grid,
  host,
  kernels,
  // These take time, but give no finding.
  imports,
  tracing,
  unseen,  ///< CUPTI stopped reporting
  // These are findings, but no moment of a trace has them.
  no_gpu_work,
  cuda_error,
  early_timer,
};

inline std::string name_of(Cause cause) {
  constexpr std::array names{"start-up",   "launches",    "waits",      "copies",     "allocations",
                             "small-grid", "host",        "kernels",    "imports",    "tracing",
                             "unseen",     "no-gpu-work", "cuda-error", "early-timer"};
  return names.at(static_cast<std::size_t>(cause));
}

}  // namespace gpubench::trace

namespace gpubench::why {

/// A finding's kind is its cause.
using Kind = trace::Cause;

inline constexpr std::array kinds_within_a_call{Kind::launches,    Kind::waits,      Kind::copies,
                                                Kind::allocations, Kind::small_grid, Kind::host,
                                                Kind::kernels};

}  // namespace gpubench::why
