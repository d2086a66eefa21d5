// Memory binds a batch of small products. A block takes one: each thread brings in 16 bytes of A
// and of B, and works out 16 bytes of C.
#include "kernels/smallgemm.hpp"

#include "common/smallgemm_rules.hpp"
#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

using smallgemm_rules::elements;
using smallgemm_rules::order;

template <class T>
constexpr int smallgemm_threads = elements / Packet<T>::size;

template <class T>
__global__ void __launch_bounds__(smallgemm_threads<T>)
    multiply(const Packet<T>* a, const Packet<T>* b, Packet<T>* c) {
  constexpr int across = order / Packet<T>::size;
  __shared__ Packet<T> of_a[order]
                           [across + 1];  // padded, so that a warp's rows lie in different banks
  __shared__ Packet<T> of_b[order][across];
  const unsigned row = threadIdx.x / across;
  const unsigned column = threadIdx.x % across;
  of_a[row][column] = a[grid_thread()];
  of_b[row][column] = b[grid_thread()];
  __syncthreads();

  Packet<T> sums{};
#pragma unroll
  for (int part = 0; part < across; ++part) {
    const Packet<T> factors = of_a[row][part];
#pragma unroll
    for (int k = 0; k < Packet<T>::size; ++k) {
      const Packet<T> terms = of_b[(part * Packet<T>::size) + k][column];
      for (int j = 0; j < Packet<T>::size; ++j)
        sums.values[j] += factors.values[k] * terms.values[j];
    }
  }
  c[grid_thread()] = sums;
}

}  // namespace

template <class T>
void smallgemm(const T* a, const T* b, T* c, std::size_t begin, std::size_t end, Stream stream) {
  const std::size_t first = begin * elements;
  multiply<T><<<end - begin, smallgemm_threads<T>, 0, stream>>>(
      reinterpret_cast<const Packet<T>*>(a + first), reinterpret_cast<const Packet<T>*>(b + first),
      reinterpret_cast<Packet<T>*>(c + first));
  cuda_check(cudaGetLastError(), "launching smallgemm");
}

template void smallgemm(const float*, const float*, float*, std::size_t, std::size_t, Stream);
template void smallgemm(const double*, const double*, double*, std::size_t, std::size_t, Stream);

}  // namespace gpubench::kernels
