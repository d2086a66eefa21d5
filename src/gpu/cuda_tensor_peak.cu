// The peak of the tensor cores, for products in f16, bf16 or TF32 that are summed in f32.
#include "gpubench/cuda_check.hpp"
#include "src/gpu/cuda_helpers.hpp"

namespace gpubench {
namespace {

constexpr int block_threads = 256;
constexpr int rounds = 1024;
constexpr int products = 4;  // of 16 x 16 results, by each warp in each round

__device__ float sink;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are literals
#define GPUBENCH_EIGHT(k)                                                                    \
  "+f"(sums[k]), "+f"(sums[k + 1]), "+f"(sums[k + 2]), "+f"(sums[k + 3]), "+f"(sums[k + 4]), \
      "+f"(sums[k + 5]), "+f"(sums[k + 6]), "+f"(sums[k + 7])
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// Hopper reaches its peak only by its own instruction, in which four warps share a 64 x 64 result.
#define GPUBENCH_WGMMA(types, transposition)                                                    \
  asm volatile(                                                                                 \
      "wgmma.mma_async.sync.aligned.m64n64" types                                               \
      " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,"        \
      "%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%32,%32,%32}, %33, 1, 1, 1" transposition \
      ";"                                                                                       \
      : GPUBENCH_EIGHT(0), GPUBENCH_EIGHT(8), GPUBENCH_EIGHT(16), GPUBENCH_EIGHT(24)            \
      : "r"(a), "l"(where))

template <Arithmetic Units>
__device__ float multiply(float factor) {
  __shared__ alignas(128) unsigned b[512];
  const unsigned a = __float_as_uint(factor) + threadIdx.x;
  b[threadIdx.x] = b[threadIdx.x + block_threads] = a;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  // B's address and its two strides, in units of 16 bytes.
  const std::uint64_t where = (__cvta_generic_to_shared(b) >> 4) | (8 << 16) | (16ULL << 32);
  float sums[32] = {};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    if constexpr (Units == Arithmetic::f16) GPUBENCH_WGMMA("k16.f32.f16.f16", ", 0");
    if constexpr (Units == Arithmetic::bf16) GPUBENCH_WGMMA("k16.f32.bf16.bf16", ", 0");
    if constexpr (Units == Arithmetic::tf32) GPUBENCH_WGMMA("k8.f32.tf32.tf32", "");
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : GPUBENCH_EIGHT(0), GPUBENCH_EIGHT(8), GPUBENCH_EIGHT(16), GPUBENCH_EIGHT(24));
  return sums[0] + sums[31];
}

#else

#define GPUBENCH_WMMA(types, factor)                                                              \
  asm volatile("wmma.mma.sync.aligned.row.col.m16n16" types " {%0,%1,%2,%3,%4,%5,%6,%7}, " factor \
               ", " factor ", {%0,%1,%2,%3,%4,%5,%6,%7};"                                         \
               : GPUBENCH_EIGHT(first)                                                            \
               : "r"(a))

template <Arithmetic Units>
__device__ float multiply(float factor) {
  [[maybe_unused]] const unsigned a = __float_as_uint(factor) + threadIdx.x;
  float sums[8 * products];
  for (int k = 0; k < 8 * products; ++k) sums[k] = factor * static_cast<float>(k);
#if __CUDA_ARCH__ >= 700
#pragma unroll 4
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int first = 0; first < 8 * products; first += 8) {
      if constexpr (Units == Arithmetic::f16)
        GPUBENCH_WMMA("k16.f32.f32", "{%8,%8,%8,%8,%8,%8,%8,%8}");
#if __CUDA_ARCH__ >= 800
      if constexpr (Units == Arithmetic::bf16)
        GPUBENCH_WMMA("k16.f32.bf16.bf16.f32", "{%8,%8,%8,%8}");
      if constexpr (Units == Arithmetic::tf32)
        GPUBENCH_WMMA("k8.f32.tf32.tf32.f32", "{%8,%8,%8,%8}");
#endif
    }
  }
#endif
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

#endif

template <Arithmetic Units>
__global__ void __launch_bounds__(block_threads) on_tensor_cores(float factor) {
  if (const float total = multiply<Units>(factor); total == 1) sink = total;
}

template <Arithmetic Units>
double saturate(int blocks, Stream stream) {
  on_tensor_cores<Units><<<blocks, block_threads, 0, stream>>>(0.3F);
  cuda_check(cudaGetLastError(), "launching on the tensor cores");
  constexpr int terms = (Units == Arithmetic::tf32) ? 8 : 16;  // of each sum in one product
  return 2.0 * 16 * 16 * terms * products * rounds * blocks * block_threads / 32;
}

}  // namespace

double multiply_on_tensor_cores(Arithmetic arithmetic, Stream stream) {
  if (compiled_architecture() < (arithmetic == Arithmetic::f16 ? 70 : 80))
    return multiply_add(Arithmetic::f32, stream);  // which then does this work
  const int blocks = 12 * device_attribute(cudaDevAttrMultiProcessorCount);
  if (arithmetic == Arithmetic::f16) return saturate<Arithmetic::f16>(blocks, stream);
  if (arithmetic == Arithmetic::bf16) return saturate<Arithmetic::bf16>(blocks, stream);
  return saturate<Arithmetic::tf32>(blocks, stream);
}

}  // namespace gpubench
