// y = A x for a sparse matrix, in f32 and f64.
#pragma once

#include <span>

#include "common/csr.hpp"

namespace gpubench::cpu {

template <class T>
void spmv_serial(const Csr<T>& a, std::span<const T> x, std::span<T> y);

template <class T>
void spmv_openmp(const Csr<T>& a, std::span<const T> x, std::span<T> y, int threads);

}  // namespace gpubench::cpu
