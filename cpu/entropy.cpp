// For a small image the logarithms take longer than the counting, so they are vectorised too.
#include "cpu/entropy.hpp"

#include <numbers>

#include "cpu/vectors.hpp"
#include "libraries/libmvec.hpp"

namespace gpubench::cpu {

double entropy(std::span<const std::int64_t> counts, std::size_t total) {
  return with_simd([=](auto bytes) GPUBENCH_INLINE {
    using Vector = VectorOf<double, bytes()>;
    constexpr std::size_t lanes = bytes() / sizeof(double);
    const double each = 1 / static_cast<double>(total);
    Vector sums{};
    for (std::size_t first = 0; first < counts.size(); first += lanes) {
      VectorOf<std::int64_t, bytes()> some;
      load(some, &counts[first]);
      const Vector shares = __builtin_convertvector(some, Vector) * each;
      Vector logarithms = shares > 0 ? shares : 1;
      libraries::vector_log(logarithms);
      sums -= shares * logarithms;
    }
    double sum = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) sum += sums[lane];
    return sum * std::numbers::log2e;
  });
}

}  // namespace gpubench::cpu
