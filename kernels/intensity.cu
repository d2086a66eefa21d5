#include "kernels/intensity.hpp"

#include <cstdint>

#include "common/intensity_rules.hpp"
#include "kernels/elementwise.cuh"

namespace gpubench::kernels {
namespace {

using elementwise::Batch;

template <class T>
struct Iterate {
  Wrapping<T> factor;
  int ops;

  __device__ Batch<T> operator()(const Batch<T>& x) const {
    Batch<T> y = x;
#pragma unroll 16
    for (int op = 0; op < ops; ++op) {
      for (int k = 0; k < Batch<T>::size; ++k) y.values[k] = (y.values[k] * factor) + x.values[k];
    }
    return y;
  }
};

}  // namespace

template <class T>
void intensity(const T* x, T factor, int ops, std::span<T> y, Stream stream) {
  elementwise::map(y, stream, Iterate<T>{static_cast<Wrapping<T>>(factor), ops}, x);
}

template void intensity(const float*, float, int, std::span<float>, Stream);
template void intensity(const double*, double, int, std::span<double>, Stream);
template void intensity(const std::int32_t*, std::int32_t, int, std::span<std::int32_t>, Stream);
template void intensity(const std::int64_t*, std::int64_t, int, std::span<std::int64_t>, Stream);

}  // namespace gpubench::kernels
