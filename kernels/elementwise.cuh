// The kernel of every workload that maps arrays to an array. A thread has two 16-byte loads in
// flight from each input, and works on all their elements at once.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/launch.cuh"

namespace gpubench::kernels::elementwise {

constexpr int block_threads = 128;
constexpr int packets = 2;

/// One thread's elements.
template <class T>
struct Batch {
  static constexpr int size = packets * Packet<T>::size;
  T values[size];
};

template <class T>
__device__ std::size_t first_of(int packet) {
  return ((((std::size_t{blockIdx.x} * packets) + packet) * block_threads) + threadIdx.x) *
         Packet<T>::size;
}

template <class T>
__device__ bool block_is_full(std::size_t size) {
  return (std::size_t{blockIdx.x} + 1) * block_threads * Batch<T>::size <= size;
}

/// Beyond the end, ones.
template <class T>
__device__ Batch<T> load(const T* from, std::size_t size) {
  Batch<T> batch;
#pragma unroll
  for (int packet = 0; packet < packets; ++packet) {
    const std::size_t first = first_of<T>(packet);
    Packet<T> loaded;
    if (block_is_full<T>(size)) {
      loaded = *reinterpret_cast<const Packet<T>*>(from + first);
    } else {
      for (int k = 0; k < Packet<T>::size; ++k)
        loaded.values[k] = first + k < size ? from[first + k] : 1;
    }
    for (int k = 0; k < Packet<T>::size; ++k)
      batch.values[(packet * Packet<T>::size) + k] = loaded.values[k];
  }
  return batch;
}

template <class T>
__device__ void store(T* to, std::size_t size, const Batch<T>& batch) {
#pragma unroll
  for (int packet = 0; packet < packets; ++packet) {
    const std::size_t first = first_of<T>(packet);
    Packet<T> result;
    for (int k = 0; k < Packet<T>::size; ++k)
      result.values[k] = batch.values[(packet * Packet<T>::size) + k];
    store_packet(to, first, size, result);
  }
}

template <class T, class Work, class... Inputs>
__global__ void __launch_bounds__(block_threads)
    map_batches(T* out, std::size_t size, Work work, const Inputs*... inputs) {
  store(out, size, work(load(inputs, size)...));
}

/// Queues out = work(inputs...), where `work` takes and returns a Batch.
template <class T, class Work, class... Inputs>
void map(std::span<T> out, Stream stream, Work work, const Inputs*... inputs) {
  require_packet_alignment(out.data());
  (require_packet_alignment(inputs), ...);
  const std::size_t blocks = divide_up(out.size(), block_threads * Batch<T>::size);
  map_batches<<<blocks, block_threads, 0, stream>>>(out.data(), out.size(), work, inputs...);
  cuda_check(cudaGetLastError(), "launching an elementwise kernel");
}

}  // namespace gpubench::kernels::elementwise
