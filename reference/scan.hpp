// Running sums by a plain loop.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "gpubench/errors.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

/// NumPy would add these in 64 bits.
inline void require_sums_in_range(std::span<const std::int32_t> values) {
  std::int64_t sum = 0;
  for (const std::int32_t value : values) {
    sum += value;
    if (!std::in_range<std::int32_t>(sum))
      throw InputError("the sums overflow i32; use --dtype=i64");
  }
}

/// Of whole numbers. Integers wrap.
template <class T>
std::vector<T> exact_running_sums(std::span<const T> values) {
  std::vector<T> sums(values.size());
  std::uint64_t sum = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    sum += static_cast<std::int64_t>(values[k]);
    sums[k] = static_cast<T>(static_cast<std::int64_t>(sum));
  }
  return sums;
}

template <class T>
std::vector<Approximately> rounded_running_sums(std::span<const T> values) {
  std::vector<Approximately> sums(values.size());
  Wide<T> sum = 0;
  Wide<T> magnitude = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    sum += values[k];
    magnitude += std::abs(values[k]);
    sums[k] = {static_cast<double>(sum), sum_tolerance<T>(Errors::worst_case, k, magnitude)};
  }
  cap_worst_case<T>(values.size(), sums);
  return sums;
}

}  // namespace gpubench::reference
