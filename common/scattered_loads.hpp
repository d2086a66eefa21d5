#pragma once

#include <cstddef>
#include <cstdint>

#include "common/host_device.hpp"

namespace gpubench {

/// Makes `steps` loads, each from an address that needs the one before, and returns the place to
/// go on from. The places follow a full-period congruential sequence, so no list need be built.
/// `count` is a power of two.
GPUBENCH_HOST_DEVICE inline std::uint64_t load_scattered(const std::uint64_t* zeros,
                                                         std::size_t count, std::uint64_t place,
                                                         std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step) {
    place = ((place * 0x9e3779b97f4a7c15) + 1 + zeros[place & (count - 1)]) & (count - 1);
  }
  return place;
}

}  // namespace gpubench
