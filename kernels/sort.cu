#include "kernels/sort.hpp"

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/cub_call.cuh"

namespace gpubench::kernels {

template <class T>
Call prepare_sort(std::span<const T> keys, std::span<T> sorted, Context& context) {
  return cub_call(context, [=, stream = context.stream()](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data(), sorted.data(),
                                          static_cast<int>(keys.size()), 0, 8 * sizeof(T), stream);
  });
}

template Call prepare_sort(std::span<const float>, std::span<float>, Context&);
template Call prepare_sort(std::span<const double>, std::span<double>, Context&);
template Call prepare_sort(std::span<const std::int32_t>, std::span<std::int32_t>, Context&);
template Call prepare_sort(std::span<const std::int64_t>, std::span<std::int64_t>, Context&);

}  // namespace gpubench::kernels
