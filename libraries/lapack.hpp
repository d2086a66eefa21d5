#pragma once

#include <cstdint>
#include <span>

#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_lapack();

inline constexpr Library lapack{.name = "lapack",
                                .install = "libopenblas-dev",
                                .is_built = !found::lapack.empty(),
                                .load = found::lapack.empty() ? nullptr : load_lapack};

/// For f32 and f64.
template <class T>
class Lapack {
 public:
  explicit Lapack(int threads);

  /// P A = L U in place, on a square matrix stored column by column. Pivots count from 1.
  void getrf(std::span<T> a, std::span<std::int32_t> pivots) const;

 private:
  // Fortran's own entry: LAPACKE would first scan the matrix for NaN, on one thread.
  void (*getrf_)(const int*, const int*, T*, const int*, int*, int*);
  int threads_;
};

}  // namespace gpubench::libraries
