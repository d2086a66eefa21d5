#pragma once

#include <span>

#include "common/ufunc_rules.hpp"
#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues out = op(a), or a + b, on device arrays of f32 or f64. No fast-maths intrinsics.
template <class T>
void ufunc(Ufunc op, const T* a, const T* b, std::span<T> out, Stream stream);

}  // namespace gpubench::kernels
