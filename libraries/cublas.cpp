#include "libraries/cublas.hpp"

#include <cublas_v2.h>

#include "gpubench/half.hpp"
#include "libraries/nvidia.hpp"
#include "libraries/shared_library.hpp"

namespace gpubench::libraries {
namespace {

const SharedLibrary& cublas_library() {
  static const SharedLibrary loaded = [] {
    require_native_precision();
    return SharedLibrary(found::cublas);
  }();
  return loaded;
}

void keep_scalars(cublasHandle_t handle, cublasPointerMode_t where) {
  static const auto set_mode = GPUBENCH_SYMBOL(cublas_library(), cublasSetPointerMode_v2);
  require_success(set_mode(handle, where), "cublasSetPointerMode");
}

template <class T>
constexpr cudaDataType data_type() {
  if (is_half<T>) return std::is_same_v<T, Float16> ? CUDA_R_16F : CUDA_R_16BF;
  return std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;
}

}  // namespace

LibraryReport load_cublas() {
  return {.version =
              nvidia_version("cuBLAS", GPUBENCH_SYMBOL(cublas_library(), cublasGetProperty))};
}

template <class T>
Cublas<T>::Cublas(Stream stream, Tf32 tf32) : tf32_(tf32) {
  cublasHandle_t handle = nullptr;
  require_success(GPUBENCH_SYMBOL(cublas_library(), cublasCreate_v2)(&handle), "cublasCreate");
  handle_ = {handle, GPUBENCH_SYMBOL(cublas_library(), cublasDestroy_v2)};
  require_success(GPUBENCH_SYMBOL(cublas_library(), cublasSetStream_v2)(handle, stream),
                  "cublasSetStream");
  require_success(GPUBENCH_SYMBOL(cublas_library(), cublasSetMathMode)(
                      handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                  "cublasSetMathMode");
}

template <class T>
void Cublas<T>::axpy(T a, std::span<const T> x, std::span<T> y) const {
  static const auto call = for_precision<T>(GPUBENCH_SYMBOL(cublas_library(), cublasSaxpy_v2_64),
                                            GPUBENCH_SYMBOL(cublas_library(), cublasDaxpy_v2_64));
  require_success(call(handle_.get(), std::ssize(x), &a, x.data(), 1, y.data(), 1), "cublas axpy");
}

template <class T>
void Cublas<T>::dot(std::span<const T> x, std::span<const T> y, T* result) const {
  static const auto call = for_precision<T>(GPUBENCH_SYMBOL(cublas_library(), cublasSdot_v2_64),
                                            GPUBENCH_SYMBOL(cublas_library(), cublasDdot_v2_64));
  keep_scalars(handle_.get(), CUBLAS_POINTER_MODE_DEVICE);  // or the call would wait for its result
  require_success(call(handle_.get(), std::ssize(x), x.data(), 1, y.data(), 1, result),
                  "cublas dot");
  keep_scalars(handle_.get(), CUBLAS_POINTER_MODE_HOST);
}

// cuBLAS reads matrices column by column, and so sees the transposes of ours.

template <class T>
void Cublas<T>::gemv(std::span<const T> a, std::span<const T> x, std::span<T> y) const {
  static const auto call = for_precision<T>(GPUBENCH_SYMBOL(cublas_library(), cublasSgemv_v2),
                                            GPUBENCH_SYMBOL(cublas_library(), cublasDgemv_v2));
  const auto m = static_cast<int>(y.size());
  const auto n = static_cast<int>(x.size());
  const T one = 1;
  const T zero = 0;
  require_success(
      call(handle_.get(), CUBLAS_OP_T, n, m, &one, a.data(), n, x.data(), 1, &zero, y.data(), 1),
      "cublas gemv");
}

template <class T>
void Cublas<T>::gemm(std::size_t inner, std::span<const T> a, std::span<const T> b,
                     std::span<T> c) const {
  static const auto call = GPUBENCH_SYMBOL(cublas_library(), cublasGemmEx_64);
  using Sum = std::conditional_t<is_half<T>, float, T>;
  const auto k = static_cast<std::int64_t>(inner);
  const std::int64_t n = std::ssize(b) / k;
  const Sum one = 1;
  const Sum zero = 0;
  constexpr cudaDataType type = data_type<T>();
  const auto sums = tf32_ == Tf32::on ? CUBLAS_COMPUTE_32F_FAST_TF32
                                      : for_precision<Sum>(CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F);
  const cublasStatus_t status =
      call(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, std::ssize(a) / k, k, &one, b.data(), type,
           n, a.data(), type, k, &zero, c.data(), type, n, sums, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
    throw Unavailable("cuBLAS cannot multiply this type on this GPU");
  require_success(status, "cublas gemm");
}

template class Cublas<float>;
template class Cublas<double>;
#define GPUBENCH_INSTANTIATE_GEMM(T)                                                               \
  template Cublas<T>::Cublas(Stream, Tf32);                                                        \
  template void Cublas<T>::gemm(std::size_t, std::span<const T>, std::span<const T>, std::span<T>) \
      const;
GPUBENCH_INSTANTIATE_GEMM(Float16)
GPUBENCH_INSTANTIATE_GEMM(Bfloat16)

}  // namespace gpubench::libraries
