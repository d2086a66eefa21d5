#include "kernels/entropy.hpp"

#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

constexpr int bins = 256;

__global__ void __launch_bounds__(bins)
    sum_terms(const std::int64_t* counts, double each, double* bits) {
  __shared__ double of_warp[bins / warp_size];
  const double share = static_cast<double>(counts[threadIdx.x]) * each;
  double sum = share > 0 ? -share * log2(share) : 0;
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(whole_warp, sum, distance);
  }
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  double total = 0;
  for (const double part : of_warp) total += part;
  *bits = total;
}

}  // namespace

void entropy(std::span<const std::int64_t> counts, std::size_t total, double* bits, Stream stream) {
  if (counts.size() != bins) throw std::invalid_argument("entropy takes 256 bins");
  sum_terms<<<1, bins, 0, stream>>>(counts.data(), 1 / static_cast<double>(total), bits);
  cuda_check(cudaGetLastError(), "launching entropy");
}

}  // namespace gpubench::kernels
