#pragma once

#include <cstddef>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Queues C[k] = A[k] B[k] for k in [begin, end), in one launch, on device arrays of f32 or f64.
template <class T>
void smallgemm(const T* a, const T* b, T* c, std::size_t begin, std::size_t end, Stream stream);

}  // namespace gpubench::kernels
