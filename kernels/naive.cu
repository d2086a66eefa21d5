#include "kernels/naive.hpp"

#include <type_traits>

#include "common/fill_rules.hpp"
#include "kernels/launch.cuh"

namespace gpubench::kernels::naive {
namespace {

using histc_rules::Range;
using End = long long;  // the 64-bit type that atomicMin takes

template <class T>
__global__ void increment(T* values, std::size_t size) {
  const std::size_t k = grid_thread();
  if (k < size) values[k] = incremented(values[k]);
}

__global__ void forget_ends(End* ends) {
  ends[0] = INT64_MAX;
  ends[1] = INT64_MIN;
}

template <class T>
__global__ void find_ends(const T* values, std::size_t size, End* ends) {
  const std::size_t k = grid_thread();
  if (k >= size) return;
  atomicMin(&ends[0], End{histc_rules::key_of(values[k])});
  atomicMax(&ends[1], End{histc_rules::key_of(values[k])});
}

template <class T>
__global__ void count(const T* values, std::size_t size, Range<T> range, const End* ends,
                      // NOLINTNEXTLINE(readability-non-const-parameter): atomicAdd writes to it
                      unsigned long long* counts, int bins) {
  using Key = histc_rules::Key<T>;
  const std::size_t k = grid_thread();
  if (k >= size) return;
  if (!is_given(range)) {
    range =
        range_of(histc_rules::Extremes<T>{static_cast<Key>(ends[0]), static_cast<Key>(ends[1])});
  }
  if (is_usable(range, bins) && contains(range, values[k])) {
    atomicAdd(&counts[bin_of(values[k], range, bins)], 1ULL);
  }
}

template <class T>
__global__ void convolve(const T* signal, std::size_t signal_size, const T* taps,
                         std::size_t tap_count, T* out, std::size_t first) {
  const std::size_t i = first + grid_thread();
  if (i >= signal_size + tap_count - 1) return;
  T sum = 0;
  // Every thread loads for every tap, so that blocks cost the same and launches can be bounded.
  for (std::size_t j = 0; j < tap_count; ++j) {
    const bool inside = j <= i && i - j < signal_size;
    sum += signal[inside ? i - j : 0] * (inside ? taps[j] : 0);
  }
  out[i] = sum;
}

}  // namespace

template <class T>
void fill(std::span<T> values, Stream stream) {
  increment<<<divide_up(values.size(), block_threads), block_threads, 0, stream>>>(values.data(),
                                                                                   values.size());
  cuda_check(cudaGetLastError(), "launching fill");
}

template <class T>
void histc(std::span<const T> values, Range<T> range, std::span<std::int64_t> counts,
           std::span<std::int64_t, 2> ends, Stream stream) {
  const std::size_t blocks = divide_up(values.size(), block_threads);
  auto* const both = reinterpret_cast<End*>(ends.data());
  cuda_check(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream), "clearing the counts");
  if (!is_given(range)) {
    forget_ends<<<1, 1, 0, stream>>>(both);
    find_ends<<<blocks, block_threads, 0, stream>>>(values.data(), values.size(), both);
  }
  count<<<blocks, block_threads, 0, stream>>>(values.data(), values.size(), range, both,
                                              reinterpret_cast<unsigned long long*>(counts.data()),
                                              static_cast<int>(counts.size()));
  cuda_check(cudaGetLastError(), "launching histc");
}

template <class T>
void conv(ConvArrays<T> arrays, std::size_t begin, std::size_t end, Stream stream) {
  auto [a, b, out] = arrays;
  if (a.size() < b.size()) std::swap(a, b);
  convolve<<<end - begin, block_threads, 0, stream>>>(a.data(), a.size(), b.data(), b.size(),
                                                      out.data(), begin * block_threads);
  cuda_check(cudaGetLastError(), "launching conv");
}

template void fill(std::span<float>, Stream);
template void fill(std::span<double>, Stream);
template void fill(std::span<std::int32_t>, Stream);
template void fill(std::span<std::int64_t>, Stream);
#define GPUBENCH_INSTANTIATE(T)                                              \
  template void histc(std::span<const T>, Range<T>, std::span<std::int64_t>, \
                      std::span<std::int64_t, 2>, Stream);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::uint8_t)
#undef GPUBENCH_INSTANTIATE
template void conv(ConvArrays<float>, std::size_t, std::size_t, Stream);
template void conv(ConvArrays<double>, std::size_t, std::size_t, Stream);

}  // namespace gpubench::kernels::naive
