#include "kernels/scan.hpp"

#include <cstdint>
#include <cub/device/device_scan.cuh>

#include "common/scan_rules.hpp"
#include "kernels/cub_call.cuh"

namespace gpubench::kernels {

template <class T>
Call prepare_scan(std::span<const T> values, std::span<T> sums, Context& context) {
  using Sum = scan_rules::Sum<T>;
  return cub_call(context, [=, stream = context.stream()](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(
        scratch, bytes, reinterpret_cast<const Sum*>(values.data()),
        reinterpret_cast<Sum*>(sums.data()), static_cast<int>(values.size()), stream);
  });
}

template Call prepare_scan(std::span<const float>, std::span<float>, Context&);
template Call prepare_scan(std::span<const double>, std::span<double>, Context&);
template Call prepare_scan(std::span<const std::int32_t>, std::span<std::int32_t>, Context&);
template Call prepare_scan(std::span<const std::int64_t>, std::span<std::int64_t>, Context&);

}  // namespace gpubench::kernels
