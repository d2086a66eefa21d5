// Checks a sort in the time of reading it.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "gpubench/check.hpp"
#include "gpubench/random.hpp"

namespace gpubench::reference {

/// The same for any order of the keys. Other keys give the same once in 2^64.
template <class T>
std::uint64_t sum_of_hashes(std::span<const T> keys) {
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (keys.size() > 65536)
  for (const T key : keys) {
    std::uint64_t bits = 0;
    if (key != 0) std::memcpy(&bits, &key, sizeof(key));  // a sort may take -0 for 0
    sum += Random(0, bits).bits();
  }
  return sum;
}

template <class T>
Mismatch check_sorted(std::span<const T> sorted, std::uint64_t hashes_of_keys) {
  if (const auto fall = std::ranges::is_sorted_until(sorted); fall != sorted.end()) {
    return fmt::format("element {} is {}, after {}", fall - sorted.begin(), *fall, *(fall - 1));
  }
  if (sum_of_hashes(sorted) != hashes_of_keys) return "the keys are not those of the input";
  return std::nullopt;
}

}  // namespace gpubench::reference
