// cuBLAS's batched calls factor in memory and then read the factors again. Here each system is read
// once: a few threads of a warp hold a row each in registers, and pass values by shuffles. Rows are
// never swapped; a thread only remembers at which step its row was the pivot.
#include "kernels/solve.hpp"

#include "common/solve_rules.hpp"
#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

constexpr int solve_threads = 128;

/// The lane, among each `Width`, with the largest `magnitude`. All must agree, so ties go to the
/// first.
template <int Width, class T>
__device__ int largest_lane(T magnitude) {
  T largest = magnitude;
#pragma unroll
  for (int distance = Width / 2; distance > 0; distance /= 2)
    largest = max(largest, __shfl_xor_sync(whole_warp, largest, distance));
  const unsigned first_lane = threadIdx.x % warp_size / Width * Width;
  return __ffs(__ballot_sync(whole_warp, magnitude == largest) >> first_lane) - 1;
}

/// `Width` threads take a system, padded to that order with the identity.
template <int Width, class T>
__global__ void __launch_bounds__(solve_threads)
    solve_systems(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ x, int order,
                  std::size_t count) {
  const int lane = threadIdx.x % Width;
  const std::size_t system = grid_thread() / Width;
  const std::size_t first_row = system * order;
  const bool has_row = system < count && lane < order;
  T row[Width];
#pragma unroll
  for (int j = 0; j < Width; ++j)
    row[j] = has_row && j < order ? a[((first_row + lane) * order) + j] : T(j == lane);
  T right = has_row ? b[first_row + lane] : 0;

  int pivot_lanes[Width];
  int my_step = Width;
  T my_inverse = 0;
#pragma unroll
  for (int k = 0; k < Width; ++k) {
    if (k >= order) continue;
    const int pivot = pivot_lanes[k] = largest_lane<Width>(my_step < k ? T(-1) : abs(row[k]));
    const T inverse = 1 / __shfl_sync(whole_warp, row[k], pivot, Width);
    if (lane == pivot) {
      my_step = k;
      my_inverse = inverse;
    }
    const T factor = my_step > k ? row[k] * inverse : 0;
#pragma unroll
    for (int j = k + 1; j < Width; ++j)
      row[j] -= factor * __shfl_sync(whole_warp, row[j], pivot, Width);
    right -= factor * __shfl_sync(whole_warp, right, pivot, Width);
  }
#pragma unroll
  for (int k = Width - 1; k >= 0; --k) {
    if (k >= order) continue;
    const T unknown = __shfl_sync(whole_warp, right * my_inverse, pivot_lanes[k], Width);
    if (my_step < k) right -= row[k] * unknown;
  }
  if (system < count && my_step < order) x[first_row + my_step] = right * my_inverse;
}

/// With the narrowest width that holds a row.
template <int Width, class T>
void launch(const T* a, const T* b, T* x, int order, std::size_t count, Stream stream) {
  if constexpr (Width < solve_rules::largest_order) {
    if (order > Width) return launch<2 * Width>(a, b, x, order, count, stream);
  }
  solve_systems<Width><<<divide_up(count * Width, solve_threads), solve_threads, 0, stream>>>(
      a, b, x, order, count);
  cuda_check(cudaGetLastError(), "launching solve");
}

}  // namespace

template <class T>
void solve(std::span<const T> a, std::span<const T> b, std::span<T> x, Stream stream) {
  const auto order = static_cast<int>(a.size() / b.size());
  launch<2>(a.data(), b.data(), x.data(), order, b.size() / order, stream);
}

template void solve(std::span<const float>, std::span<const float>, std::span<float>, Stream);
template void solve(std::span<const double>, std::span<const double>, std::span<double>, Stream);

}  // namespace gpubench::kernels
