#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "gpubench/library.hpp"
#include "gpubench/stream.hpp"
#include "libraries/found.hpp"

struct cublasContext;  // NOLINT(readability-identifier-naming): NVIDIA's name

namespace gpubench::libraries {

LibraryReport load_cublas();

inline constexpr Library cublas{
    .name = "cublas",
    .install = "the CUDA Toolkit's cuBLAS (libcublas-dev), or a wheel's extra [cuda]",
    .is_built = !found::cublas.empty(),
    .load = found::cublas.empty() ? nullptr : load_cublas};

enum class Tf32 : std::uint8_t { off, on };

/// Queues the operations of Blas on device arrays. f16 and bf16 have only gemm, which sums in f32.
template <class T>
class Cublas {
 public:
  explicit Cublas(Stream stream, Tf32 tf32 = Tf32::off);

  void axpy(T a, std::span<const T> x, std::span<T> y) const;
  void dot(std::span<const T> x, std::span<const T> y, T* result) const;
  void gemv(std::span<const T> a, std::span<const T> x, std::span<T> y) const;
  void gemm(std::size_t inner, std::span<const T> a, std::span<const T> b, std::span<T> c) const;

 private:
  std::shared_ptr<cublasContext> handle_;
  Tf32 tf32_;
};

}  // namespace gpubench::libraries
