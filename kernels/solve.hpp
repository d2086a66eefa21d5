#pragma once

#include <span>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues the solving of A[k] x[k] = b[k] for every k, on device arrays of f32 or f64 in C order.
template <class T>
void solve(std::span<const T> a, std::span<const T> b, std::span<T> x, Stream stream);

}  // namespace gpubench::kernels
