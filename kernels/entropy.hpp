#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues Shannon's entropy, in bits, of a histogram of `total` values in 256 bins.
void entropy(std::span<const std::int64_t> counts, std::size_t total, double* bits, Stream stream);

}  // namespace gpubench::kernels
