// Solves A[k] x[k] = b[k] for many small matrices in C order, in f32 and f64.
#pragma once

#include <span>

namespace gpubench::cpu {

template <class T>
void solve_serial(std::span<const T> a, std::span<const T> b, std::span<T> x);

template <class T>
void solve_openmp(std::span<const T> a, std::span<const T> b, std::span<T> x, int threads);

}  // namespace gpubench::cpu
