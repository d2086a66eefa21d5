#include "kernels/ufunc.hpp"

#include <cmath>

#include "kernels/elementwise.cuh"

namespace gpubench::kernels {
namespace {

using elementwise::Batch;

template <Ufunc Op>
struct Unary {
  template <class T>
  __device__ Batch<T> operator()(Batch<T> batch) const {
#pragma unroll
    for (T& value : batch.values) {
      if constexpr (Op == Ufunc::exp) value = std::exp(value);
      if constexpr (Op == Ufunc::sin) value = std::sin(value);
      if constexpr (Op == Ufunc::sqrt) value = std::sqrt(value);
    }
    return batch;
  }
};

struct Add {
  template <class T>
  __device__ Batch<T> operator()(Batch<T> a, const Batch<T>& b) const {
    for (int k = 0; k < Batch<T>::size; ++k) a.values[k] += b.values[k];
    return a;
  }
};

}  // namespace

template <class T>
void ufunc(Ufunc op, const T* a, const T* b, std::span<T> out, Stream stream) {
  switch (op) {
    case Ufunc::exp: return elementwise::map(out, stream, Unary<Ufunc::exp>{}, a);
    case Ufunc::sin: return elementwise::map(out, stream, Unary<Ufunc::sin>{}, a);
    case Ufunc::sqrt: return elementwise::map(out, stream, Unary<Ufunc::sqrt>{}, a);
    case Ufunc::add: return elementwise::map(out, stream, Add{}, a, b);
  }
}

template void ufunc(Ufunc, const float*, const float*, std::span<float>, Stream);
template void ufunc(Ufunc, const double*, const double*, std::span<double>, Stream);

}  // namespace gpubench::kernels
