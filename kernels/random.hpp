#pragma once

#include <cstdint>
#include <span>

#include "common/random_rules.hpp"
#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues the filling of a device array of f32 or f64 (see random_rules).
template <class T>
void random(Distribution distribution, std::uint64_t seed, std::span<T> out, Stream stream);

}  // namespace gpubench::kernels
