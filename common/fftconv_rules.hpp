// Overlap-save: each block of outputs comes from a circular convolution with a window of the longer
// input. With short taps, many small transforms stay in cache and do less work than one large one.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "common/host_device.hpp"

namespace gpubench::fftconv_rules {

/// Window b begins at input b * step - lead. Its first `lead` results wrap round, and are dropped.
struct Blocks {
  std::size_t length = 0;  ///< of a transform; a multiple of 16
  std::size_t lead = 0;
  std::size_t step = 0;
  std::size_t count = 0;
};

GPUBENCH_HOST_DEVICE inline std::size_t spectrum_length(const Blocks& blocks) {
  return (blocks.length / 2) + 1;
}

/// A length of at least `least` with no prime factor above 7, which FFT libraries do fastest.
inline std::size_t smooth_length(std::size_t least) {
  std::size_t best = std::bit_ceil(std::max<std::size_t>(least, 16));
  for (const std::size_t odd : {3, 5, 7, 9, 15, 25}) {
    best = std::min(best, odd * std::bit_ceil(std::max<std::size_t>((least + odd - 1) / odd, 16)));
  }
  return best;
}

inline Blocks blocks_for(std::size_t a_size, std::size_t b_size) {
  constexpr std::size_t shortest = 1024;
  const std::size_t taps = std::min(a_size, b_size);
  const std::size_t outputs = a_size + b_size - 1;
  // At 4 times the taps or more, at most a quarter of each transform is dropped.
  const std::size_t length = std::max(shortest, std::bit_ceil(taps + 1) * 4);
  if (outputs / 2 <= length) {
    const std::size_t whole = smooth_length(outputs);
    return {.length = whole, .step = whole, .count = 1};
  }
  const std::size_t step = length - (taps - 1);
  return {length, taps - 1, step, (outputs + step - 1) / step};
}

/// By the usual count of 2.5 n log2 n for a real transform.
inline double flops_of(const Blocks& blocks) {
  const auto length = static_cast<double>(blocks.length);
  const auto count = static_cast<double>(blocks.count);
  return (((2 * count) + 1) * 2.5 * length * std::log2(length)) + (count * 3 * length);
}

}  // namespace gpubench::fftconv_rules
