#include "cpu/convert.hpp"

#include <cstddef>

#include "gpubench/half.hpp"
#include "gpubench/share.hpp"
#include "gpubench/simd.hpp"

namespace gpubench::cpu {

template <class From, class To>
void convert(std::span<const From> from, std::span<To> to) {
  const auto convert_part = [=](Part part) {
    with_simd([=](auto) GPUBENCH_INLINE {
#pragma omp simd
      for (std::size_t k = part.begin; k < part.end; ++k) to[k] = static_cast<To>(from[k]);
    });
  };
  if (to.size() < 16384) return convert_part({0, to.size()});
#pragma omp parallel
  convert_part(my_part(to.size()));
}

template void convert(std::span<const Float16>, std::span<float>);
template void convert(std::span<const Bfloat16>, std::span<float>);
template void convert(std::span<const float>, std::span<Float16>);
template void convert(std::span<const float>, std::span<Bfloat16>);

}  // namespace gpubench::cpu
