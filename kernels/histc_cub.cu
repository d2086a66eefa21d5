// CUB's own binning is its fastest, but it leaves out the upper end and multiplies by a rounded
// scale. So it is used where it gives histc's counts on this data; otherwise CUB counts bins that
// an iterator works out by the rules. Its 32-bit counters are then widened by one more launch.
#include "kernels/histc_cub.hpp"

#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <vector>

#include "kernels/cub_call.cuh"
#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

using histc_rules::Extremes;
using histc_rules::Range;

constexpr int block_threads = 256;
constexpr std::size_t most_values = std::size_t{1} << 30;  // in one call, for CUB's int offsets

template <class T>
struct ToExtremes {
  __host__ __device__ Extremes<T> operator()(T value) const {
    return {histc_rules::key_of(value), histc_rules::key_of(value)};
  }
};

struct Merge {
  template <class T>
  __host__ __device__ Extremes<T> operator()(Extremes<T> a, Extremes<T> b) const {
    return merged(a, b);
  }
};

template <class T>
struct ToBin {
  Range<T> given;
  const Extremes<T>* found;
  int bins;

  __host__ __device__ int operator()(T value) const {
    const Range<T> range = is_given(given) ? given : range_of(*found);
    return is_usable(range, bins) && contains(range, value) ? bin_of(value, range, bins) : -1;
  }
};

__global__ void widen(const unsigned* narrow, std::int64_t* counts, std::size_t bins, bool add) {
  const std::size_t bin = grid_thread();
  if (bin < bins) counts[bin] = narrow[bin] + (add ? counts[bin] : 0);
}

template <class Samples, class Level>
Call histogram(Samples samples, std::size_t size, Level low, Level high,
               std::span<std::int64_t> counts, Context& context) {
  Stream stream = context.stream();
  auto* const narrow = context.scratch<unsigned>(counts.size()).data();
  return cub_call(context, [=](void* scratch, std::size_t& bytes) {
    for (std::size_t first = 0; first < size; first += most_values) {
      const cudaError_t status = cub::DeviceHistogram::HistogramEven(
          scratch, bytes, samples + first, narrow, static_cast<int>(counts.size() + 1), low, high,
          static_cast<int>(std::min(size - first, most_values)), stream);
      if (status != cudaSuccess || scratch == nullptr) return status;
      widen<<<divide_up(counts.size(), block_threads), block_threads, 0, stream>>>(
          narrow, counts.data(), counts.size(), first > 0);
    }
    return cudaGetLastError();
  });
}

std::vector<std::int64_t> result_of(const Call& call, std::span<std::int64_t> counts,
                                    Stream stream) {
  std::vector<std::int64_t> result(counts.size());
  call();
  cuda_check(
      cudaMemcpyAsync(result.data(), counts.data(), counts.size_bytes(), cudaMemcpyDefault, stream),
      "reading CUB's counts");
  cuda_check(cudaStreamSynchronize(stream), "waiting for CUB");
  return result;
}

}  // namespace

template <class T>
Call prepare_histc_cub(std::span<const T> values, Range<T> range, std::span<std::int64_t> counts,
                       Context& context) {
  Stream stream = context.stream();
  const auto bins = static_cast<int>(counts.size());
  auto* const found = context.scratch<Extremes<T>>(1).data();
  Call by_rules =
      histogram(thrust::make_transform_iterator(values.data(), ToBin<T>{range, found, bins}),
                values.size(), 0, bins, counts, context);
  if (!is_given(range)) {
    const Call find_range = cub_call(context, [=](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Reduce(
          scratch, bytes, thrust::make_transform_iterator(values.data(), ToExtremes<T>{}), found,
          values.size(), Merge{}, Extremes<T>{}, stream);
    });
    return [=] {
      find_range();
      by_rules();
    };
  }
  // Only at a scale that is a power of two can CUB's product not round up past its last counter.
  int exponent = 0;
  const bool is_safe =
      std::frexp(bins / static_cast<double>(range.max - range.min), &exponent) == 0.5 &&
      range.min == 0 && static_cast<double>(range.max) <= INT32_MAX;
  if (!is_safe) return by_rules;
  using Level = std::conditional_t<std::is_integral_v<T>, int, T>;
  const Call native = histogram(values.data(), values.size(), static_cast<Level>(range.min),
                                static_cast<Level>(range.max), counts, context);
  return result_of(native, counts, stream) == result_of(by_rules, counts, stream) ? native
                                                                                  : by_rules;
}

#define GPUBENCH_INSTANTIATE(T) \
  template Call prepare_histc_cub(std::span<const T>, Range<T>, std::span<std::int64_t>, Context&);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::uint8_t)
#undef GPUBENCH_INSTANTIATE

}  // namespace gpubench::kernels
