// What every kernel's launch needs: 16-byte accesses, and the size of the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "gpubench/cuda_check.hpp"

namespace gpubench::kernels {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;

/// The elements that one thread moves with one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

/// Stores as much of `packet` at to[first] as an array of `size` has room for.
template <class T>
__device__ void store_packet(T* to, std::size_t first, std::size_t size, const Packet<T>& packet) {
  if (first + Packet<T>::size <= size) {
    *reinterpret_cast<Packet<T>*>(to + first) = packet;
    return;
  }
#pragma unroll
  for (int k = 0; k < Packet<T>::size; ++k) {
    if (first + k < size) to[first + k] = packet.values[k];
  }
}

inline void require_packet_alignment(const void* data) {
  if (reinterpret_cast<std::uintptr_t>(data) % 16 != 0) {
    throw std::invalid_argument("a device array must begin on a 16-byte boundary");
  }
}

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}

/// How many blocks of this kernel the whole GPU runs at once.
template <class Kernel>
std::size_t resident_blocks(Kernel kernel, int threads, std::size_t shared_bytes = 0) {
  int each = 0;
  cuda_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes),
             "sizing a kernel's grid");
  return static_cast<std::size_t>(each) * device_attribute(cudaDevAttrMultiProcessorCount);
}

__device__ inline std::size_t grid_thread() {
  return (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
}

__device__ inline std::size_t grid_threads() { return std::size_t{gridDim.x} * blockDim.x; }

}  // namespace gpubench::kernels
