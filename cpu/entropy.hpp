#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpubench::cpu {

/// Shannon's entropy, in bits, of a histogram of `total` values in a multiple of 8 bins.
double entropy(std::span<const std::int64_t> counts, std::size_t total);

}  // namespace gpubench::cpu
