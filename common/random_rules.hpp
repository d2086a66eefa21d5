// Counter k of Philox4x32-10, keyed by the seed, gives the k-th 16 bytes of the output.
#pragma once

#include <cstdint>

namespace gpubench {

/// `uniform` is in (0, 1]. `normal` turns pairs of those by Box and Muller's rule.
enum class Distribution : std::uint8_t { uniform, normal };

}  // namespace gpubench
