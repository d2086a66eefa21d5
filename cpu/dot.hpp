#pragma once

#include <span>

#include "gpubench/share.hpp"
#include "libraries/blas.hpp"

namespace gpubench::cpu {

/// Each thread calls a one-threaded `blas` on its share: OpenBLAS never threads an f32 dot itself.
template <class T>
T dot_openmp(const libraries::Blas<T>& blas, std::span<const T> x, std::span<const T> y,
             int threads) {
  T sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
  sum += blas.dot(my_share(x), my_share(y));
  return sum;
}

}  // namespace gpubench::cpu
