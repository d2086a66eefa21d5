// C[k] = A[k] B[k] for many small matrices, in f32 and f64.
#pragma once

#include <span>

namespace gpubench::cpu {

template <class T>
void smallgemm_serial(std::span<const T> a, std::span<const T> b, std::span<T> c);

template <class T>
void smallgemm_openmp(std::span<const T> a, std::span<const T> b, std::span<T> c, int threads);

}  // namespace gpubench::cpu
