#include "src/gpu/cuda_helpers.hpp"

#include "common/f64_tensor.cuh"
#include "common/scattered_loads.hpp"
#include "gpubench/cuda_check.hpp"

namespace gpubench {
namespace {

constexpr int block_threads = 256;
constexpr int loads_in_flight = 4;
constexpr int chains = 8;  // independent, to cover the latency of a multiply-add
constexpr int rounds = 16384;
constexpr int tensor_rounds = 1024;

// Kernels write here under a condition that the compiler cannot rule out, to keep their work alive.
__device__ double sink;

__device__ std::uint64_t last_place;

__device__ std::uint64_t now_in_nanoseconds() {
  std::uint64_t time = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void spin(Gate* gate, std::uint64_t nanoseconds) {
  const std::uint64_t start = now_in_nanoseconds();
  while (gate->is_open == 0) {
    if (now_in_nanoseconds() - start > nanoseconds) {
      gate->timed_out = 1;
      return;
    }
  }
}

__global__ void spin_until(std::uint64_t nanoseconds) {
  const std::uint64_t start = now_in_nanoseconds();
  while (now_in_nanoseconds() - start < nanoseconds) {
  }
}

__global__ void empty() {}

__global__ void load(const int4* words, std::size_t count) {
  const std::size_t first =
      (std::size_t{blockIdx.x} * block_threads * loads_in_flight) + threadIdx.x;
  int4 loaded[loads_in_flight];
#pragma unroll
  for (std::size_t k = 0; k < loads_in_flight; ++k) {
    const std::size_t index = first + (k * block_threads);
    loaded[k] = index < count ? words[index] : int4{};
  }
  int mixed = 0;
  for (const int4 word : loaded) mixed ^= word.x ^ word.y ^ word.z ^ word.w;
  if (mixed == 1) sink = 1;
}

__global__ void copy_words(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t first =
      ((std::size_t{blockIdx.x} * block_threads) + threadIdx.x) * sizeof(int4);
  if (first + sizeof(int4) <= bytes) {
    *reinterpret_cast<int4*>(to + first) = *reinterpret_cast<const int4*>(from + first);
  } else {
    for (std::size_t k = first; k < bytes; ++k) to[k] = from[k];
  }
}

__global__ void follow(const std::uint64_t* zeros, std::size_t count, std::size_t steps) {
  last_place = load_scattered(zeros, count, last_place, steps);
}

template <class T>
__global__ void fused(T factor, T addend) {
  T values[chains];
  // NOLINTNEXTLINE(bugprone-misplaced-widening-cast): the sum is small
  for (int k = 0; k < chains; ++k) values[k] = static_cast<T>(threadIdx.x + k);
#pragma unroll 64
  for (int round = 0; round < rounds; ++round) {
    for (T& value : values) value = (value * factor) + addend;
  }
  T sum = 0;
  for (const T value : values) sum += value;
  if (sum == 1) sink = sum;
}

__global__ void on_tensor_cores(double factor) {
  const f64_tensor::Fragment a = {factor * threadIdx.x, factor + threadIdx.x};
  f64_tensor::Fragment sums[2 * chains];
  for (int k = 0; k < 2 * chains; ++k) sums[k][0] = sums[k][1] = k;
#pragma unroll 4
  for (int round = 0; round < tensor_rounds; ++round) {
    for (int k = 0; k < chains; ++k) f64_tensor::multiply_add(sums[k], sums[chains + k], a, a, a);
  }
  double total = 0;
  for (const auto& sum : sums) total += sum[0] + sum[1];
  if (total < 0) sink = total;
}

}  // namespace

void wait_at_gate(Gate* gate, std::uint64_t nanoseconds, Stream stream) {
  spin<<<1, 1, 0, stream>>>(gate, nanoseconds);
  cuda_check(cudaGetLastError(), "holding the stream");
}

void spin_for(std::uint64_t nanoseconds, Stream stream) {
  spin_until<<<1, 1, 0, stream>>>(nanoseconds);
  cuda_check(cudaGetLastError(), "launching a timed spin");
}

void do_nothing(Stream stream) {
  empty<<<1, 1, 0, stream>>>();
  cuda_check(cudaGetLastError(), "launching an empty kernel");
}

void read_all(std::span<const std::byte> bytes, Stream stream) {
  const std::size_t count = bytes.size() / sizeof(int4);
  load<<<(count / block_threads / loads_in_flight) + 1, block_threads, 0, stream>>>(
      reinterpret_cast<const int4*>(bytes.data()), count);
  cuda_check(cudaGetLastError(), "reading GPU memory");
}

// The next wait reports a failed launch. A check here would take the blame for the workload's.
void copy_all(std::span<std::byte> to, std::span<const std::byte> from, Stream stream) {
  copy_words<<<(to.size() / sizeof(int4) / block_threads) + 1, block_threads, 0, stream>>>(
      to.data(), from.data(), to.size());
}

void load_in_turn(std::span<const std::byte> bytes, std::size_t steps, Stream stream) {
  follow<<<1, 1, 0, stream>>>(reinterpret_cast<const std::uint64_t*>(bytes.data()),
                              bytes.size() / sizeof(std::uint64_t), steps);
  cuda_check(cudaGetLastError(), "following links");
}

bool has_kernels() {
  cudaFuncAttributes compiled{};
  const cudaError_t status = cudaFuncGetAttributes(&compiled, empty);
  cudaGetLastError();
  return status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
         status != cudaErrorUnsupportedPtxVersion;
}

int compiled_architecture() {
  cudaFuncAttributes compiled{};
  cuda_check(cudaFuncGetAttributes(&compiled, empty), "inspecting a kernel");
  return compiled.ptxVersion;
}

double multiply_add(Arithmetic arithmetic, Stream stream) {
  if (arithmetic >= Arithmetic::tf32) return multiply_on_tensor_cores(arithmetic, stream);
  const int blocks = 8 * device_attribute(cudaDevAttrMultiProcessorCount);
  double thread_flops = 2.0 * chains * rounds;
  if (arithmetic == Arithmetic::f32) {
    fused<<<blocks, block_threads, 0, stream>>>(0.9999F, 0.3F);
  } else if (arithmetic == Arithmetic::f64) {
    fused<<<blocks, block_threads, 0, stream>>>(0.9999, 0.3);
  } else if (arithmetic == Arithmetic::i32) {
    fused<std::uint32_t><<<blocks, block_threads, 0, stream>>>(0x9e3779b9, 3);
  } else if (arithmetic == Arithmetic::i64) {
    fused<std::uint64_t><<<blocks, block_threads, 0, stream>>>(0x9e3779b97f4a7c15, 3);
  } else {
    if (!f64_tensor::is_available(on_tensor_cores)) return 0;
    on_tensor_cores<<<blocks, block_threads, 0, stream>>>(0.3);
    thread_flops = f64_tensor::flops_per_warp / 32.0 * chains * tensor_rounds;
  }
  cuda_check(cudaGetLastError(), "launching multiply-adds");
  return thread_flops * blocks * block_threads;
}

}  // namespace gpubench
