#pragma once

#include <cstdint>
#include <span>

#include "libraries/blas.hpp"

namespace gpubench::libraries {

LibraryReport load_lapack();

inline constexpr Library lapack{.name = "lapack",
                                .install = blas.install,
                                .is_built = true,
                                .load = load_lapack,
                                .use_blas = use_blas};

/// For f32 and f64.
template <class T>
class Lapack {
 public:
  explicit Lapack(int threads);

  /// P A = L U in place, on a matrix stored column by column. Pivots count from 1.
  void getrf(std::size_t rows, std::span<T> a, std::span<std::int32_t> pivots) const;

 private:
  // Fortran's own entry: LAPACKE would first scan the matrix for NaN, on one thread.
  void (*getrf_)(const int*, const int*, T*, const int*, int*, int*);
  const BlasVendor* vendor_ = &blas_vendor();
  int threads_;
};

}  // namespace gpubench::libraries
