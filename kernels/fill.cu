// Memory binds this kernel: each thread moves 16 bytes, and blocks follow each other in order.
#include "kernels/fill.hpp"

#include "common/fill_rules.hpp"
#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

constexpr int fill_threads = 256;

template <class T>
__global__ void __launch_bounds__(fill_threads) increment(T* values, std::size_t size) {
  const std::size_t first = grid_thread() * Packet<T>::size;
  if (first + Packet<T>::size <= size) {
    auto* const address = reinterpret_cast<Packet<T>*>(values + first);
    Packet<T> packet = *address;
    for (T& value : packet.values) value = incremented(value);
    *address = packet;
  } else {
#pragma unroll 1
    for (std::size_t k = first; k < size; ++k) values[k] = incremented(values[k]);
  }
}

}  // namespace

template <class T>
void fill(std::span<T> values, Stream stream) {
  require_packet_alignment(values.data());
  const std::size_t blocks = divide_up(values.size(), fill_threads * Packet<T>::size);
  increment<<<blocks, fill_threads, 0, stream>>>(values.data(), values.size());
  cuda_check(cudaGetLastError(), "launching fill");
}

template void fill(std::span<float>, Stream);
template void fill(std::span<double>, Stream);
template void fill(std::span<std::int32_t>, Stream);
template void fill(std::span<std::int64_t>, Stream);

}  // namespace gpubench::kernels
