// List k begins at node k. `next` gives each node's successor, and is negative at a list's end.
#pragma once

#include <cstdint>

#include "common/host_device.hpp"

namespace gpubench {

/// A list's digest, from 0, takes in its nodes one by one. It depends on their order, so there is
/// no way to it but the walk.
GPUBENCH_HOST_DEVICE inline std::uint64_t digest_with(std::uint64_t digest, std::int64_t node) {
  return (digest * 5) + static_cast<std::uint64_t>(node) + 1;
}

}  // namespace gpubench
