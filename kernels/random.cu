// cuRAND's device functions. Unlike its host interface, they say which counter gives which value,
// so the CPU can make the same numbers. Skipping ahead in Philox is one addition.
#include "kernels/random.hpp"

#include <curand_kernel.h>

#include <type_traits>

#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

constexpr int block_threads = 256;
constexpr int most_packets = 8;
// Below this, so few blocks of `most_packets` would leave much of a large GPU idle.
constexpr std::size_t many_counters = 1 << 22;
constexpr int words_in_a_counter = 4;

template <Distribution Kind, class T>
__device__ Packet<T> draw(std::uint64_t seed, std::size_t counter) {
  constexpr bool is_normal = Kind == Distribution::normal;
  curandStatePhilox4_32_10_t state;
  curand_init(seed, 0, counter * words_in_a_counter, &state);
  if constexpr (std::is_same_v<T, float>) {
    const float4 drawn = is_normal ? curand_normal4(&state) : curand_uniform4(&state);
    return {{drawn.x, drawn.y, drawn.z, drawn.w}};
  } else {
    const double2 drawn =
        is_normal ? curand_normal2_double(&state) : curand_uniform2_double(&state);
    return {{drawn.x, drawn.y}};
  }
}

template <Distribution Kind, int Packets, class T>
__global__ void __launch_bounds__(block_threads)
    generate(std::uint64_t seed, T* out, std::size_t size) {
#pragma unroll
  for (int packet = 0; packet < Packets; ++packet) {
    const std::size_t counter =
        (((std::size_t{blockIdx.x} * Packets) + packet) * block_threads) + threadIdx.x;
    store_packet(out, counter * Packet<T>::size, size, draw<Kind, T>(seed, counter));
  }
}

template <int Packets, class T>
void launch(Distribution distribution, std::uint64_t seed, std::span<T> out, Stream stream) {
  const auto kernel = distribution == Distribution::normal
                          ? generate<Distribution::normal, Packets, T>
                          : generate<Distribution::uniform, Packets, T>;
  const std::size_t blocks = divide_up(out.size(), block_threads * Packets * Packet<T>::size);
  kernel<<<blocks, block_threads, 0, stream>>>(seed, out.data(), out.size());
  cuda_check(cudaGetLastError(), "launching random");
}

}  // namespace

template <class T>
void random(Distribution distribution, std::uint64_t seed, std::span<T> out, Stream stream) {
  require_packet_alignment(out.data());
  if (out.size() / Packet<T>::size < many_counters)
    return launch<2>(distribution, seed, out, stream);
  launch<most_packets>(distribution, seed, out, stream);
}

template void random(Distribution, std::uint64_t, std::span<float>, Stream);
template void random(Distribution, std::uint64_t, std::span<double>, Stream);

}  // namespace gpubench::kernels
