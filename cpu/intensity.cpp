// Each element's multiply-adds depend on each other, so a dozen vectors are in flight at once.
#include "cpu/intensity.hpp"

#include <cstdint>

#include "common/intensity_rules.hpp"
#include "cpu/elementwise.hpp"
#include "gpubench/share.hpp"

namespace gpubench::cpu {
namespace {

constexpr std::size_t chains = 12;

template <class T>
void iterate(std::span<const T> x, T factor, int ops, std::span<T> y, Stores stores) {
  using Number = Wrapping<T>;
  with_simd([=](auto bytes) GPUBENCH_INLINE {
    using Vector = VectorOf<Number, bytes()>;
    const auto work = [=](Vector* values, const Number* source) GPUBENCH_INLINE {
      for (int op = 0; op < ops; ++op) {
#pragma GCC unroll 12
        for (std::size_t k = 0; k < chains; ++k) {
          Vector addend;
          load(addend, source + (k * bytes() / sizeof(T)));
          values[k] = (values[k] * static_cast<Number>(factor)) + addend;
        }
      }
    };
    map_vectors<bytes(), chains>(std::span(reinterpret_cast<Number*>(y.data()), y.size()), stores,
                                 work, reinterpret_cast<const Number*>(x.data()));
  });
}

}  // namespace

template <class T>
void intensity_serial(std::span<const T> x, T factor, int ops, std::span<T> y) {
  iterate(x, factor, ops, y, stores_for(2 * y.size_bytes()));
}

template <class T>
void intensity_openmp(std::span<const T> x, T factor, int ops, std::span<T> y, int threads) {
  const Stores stores = stores_for(2 * y.size_bytes());
#pragma omp parallel num_threads(threads)
  iterate(my_share(x), factor, ops, my_share(y), stores);
}

#define GPUBENCH_INSTANTIATE(T)                                             \
  template void intensity_serial(std::span<const T>, T, int, std::span<T>); \
  template void intensity_openmp(std::span<const T>, T, int, std::span<T>, int);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::int32_t)
GPUBENCH_INSTANTIATE(std::int64_t)

}  // namespace gpubench::cpu
