// At this size a BLAS spends longer on its arguments than on the product. Here, several rows of C
// stay in eight vector registers while the rows of B pass by.
#include "cpu/smallgemm.hpp"

#include "common/smallgemm_rules.hpp"
#include "cpu/vectors.hpp"
#include "gpubench/share.hpp"
#include "gpubench/sweep.hpp"

namespace gpubench::cpu {
namespace {

using smallgemm_rules::elements;
using smallgemm_rules::order;

constexpr int sums_in_flight = 8;

template <std::size_t Bytes, class T>
GPUBENCH_INLINE inline void multiply(const T* a, const T* b, T* c, Stores stores, bool has_next) {
  using Vector = VectorOf<T, Bytes>;
  constexpr int lanes = Bytes / sizeof(T);
  constexpr int across = order / lanes;
  constexpr int rows = sums_in_flight / across;
  for (int first = 0; first < elements; first += rows * order) {
    for (int k = first; has_next && k < first + (rows * order); k += line_size<T>) {
      __builtin_prefetch(a + elements + k);
      __builtin_prefetch(b + elements + k);
    }
    Vector sums[sums_in_flight] = {};
#pragma GCC unroll 16
    for (int k = 0; k < order; ++k) {
#pragma GCC unroll 8
      for (int sum = 0; sum < sums_in_flight; ++sum) {
        Vector of_b;
        load(of_b, b + (k * order) + (sum % across * lanes));
        sums[sum] += a[first + (sum / across * order) + k] * of_b;
      }
    }
#pragma GCC unroll 8
    for (int sum = 0; sum < sums_in_flight; ++sum)
      store(c + first + (sum * lanes), sums[sum], stores);
  }
}

template <class T>
void multiply_range(const T* a, const T* b, T* c, Part part, Stores stores) {
  with_simd([=](auto bytes) GPUBENCH_INLINE {
    for (std::size_t k = part.begin; k < part.end; ++k) {
      multiply<bytes()>(a + (k * elements), b + (k * elements), c + (k * elements), stores,
                        k + 1 < part.end);
    }
  });
  finish(stores);
}

}  // namespace

template <class T>
void smallgemm_serial(std::span<const T> a, std::span<const T> b, std::span<T> c) {
  multiply_range(a.data(), b.data(), c.data(), {0, c.size() / elements},
                 stores_for(3 * c.size_bytes()));
}

template <class T>
void smallgemm_openmp(std::span<const T> a, std::span<const T> b, std::span<T> c, int threads) {
  const Stores stores = stores_for(3 * c.size_bytes());
#pragma omp parallel num_threads(threads)
  multiply_range(a.data(), b.data(), c.data(), my_part(c.size() / elements), stores);
}

template void smallgemm_serial(std::span<const float>, std::span<const float>, std::span<float>);
template void smallgemm_serial(std::span<const double>, std::span<const double>, std::span<double>);
template void smallgemm_openmp(std::span<const float>, std::span<const float>, std::span<float>,
                               int);
template void smallgemm_openmp(std::span<const double>, std::span<const double>, std::span<double>,
                               int);

}  // namespace gpubench::cpu
