// The variates that cuRAND's Philox gives for this seed (see random_rules), in f32 and f64.
#pragma once

#include <cstdint>
#include <span>

#include "common/random_rules.hpp"

namespace gpubench::cpu {

template <class T>
void random_serial(Distribution distribution, std::uint64_t seed, std::span<T> out);

template <class T>
void random_openmp(Distribution distribution, std::uint64_t seed, std::span<T> out, int threads);

}  // namespace gpubench::cpu
