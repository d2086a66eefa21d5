#pragma once

#include <span>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues `ops` times y = y * factor + x, from y = x, on device arrays of f32, f64, i32 or i64.
template <class T>
void intensity(const T* x, T factor, int ops, std::span<T> y, Stream stream);

}  // namespace gpubench::kernels
