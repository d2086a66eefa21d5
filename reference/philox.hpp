// Philox4x32-10 (Salmon and others, 2011) a counter at a time, and cuRAND's rules for variates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gpubench/check.hpp"

namespace gpubench::reference {

using PhiloxWords = std::array<std::uint32_t, 4>;

PhiloxWords philox(PhiloxWords counter, std::uint64_t key);

/// Exact, in (0, 1].
template <class T>
T uniform_variate(std::uint64_t seed, std::size_t index);

template <class T>
Approximately normal_variate(std::uint64_t seed, std::size_t index);

}  // namespace gpubench::reference
