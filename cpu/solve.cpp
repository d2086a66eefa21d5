// A small matrix cannot fill a vector, and LAPACK spends longer on its calls than on the work. So
// each lane solves a system of its own. Lanes choose different pivots, and swap rows by masks.
#include "cpu/solve.hpp"

#include <algorithm>

#include "common/solve_rules.hpp"
#include "cpu/vectors.hpp"
#include "gpubench/share.hpp"

namespace gpubench::cpu {
namespace {

using solve_rules::largest_order;

/// One system in each lane. A row has its b after its coefficients, and at the end its x there.
template <class T, std::size_t Bytes>
class Systems {
 public:
  static constexpr std::size_t lanes = Bytes / sizeof(T);

  GPUBENCH_INLINE explicit Systems(std::size_t order) : order_(order) {}

  /// Spare lanes repeat the last of the `count` systems.
  GPUBENCH_INLINE void read(const T* a, const T* b, std::size_t count) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t first_row = std::min(lane, count - 1) * order_;
      for (std::size_t i = 0; i < order_; ++i) {
        const T* const from = a + ((first_row + i) * order_);
        __builtin_prefetch(from + (lanes * order_ * order_));
        for (std::size_t j = 0; j < order_; ++j) row(i)[j][lane] = from[j];
        row(i)[order_][lane] = b[first_row + i];
      }
    }
  }

  GPUBENCH_INLINE void solve() {
    for (std::size_t k = 0; k < order_; ++k) {
      for (std::size_t i = k + 1; i < order_; ++i) swap_where_larger(row(k), row(i), k);
      row(k)[k] = 1 / row(k)[k];
      for (std::size_t i = k + 1; i < order_; ++i) {
        const Vector factor = row(i)[k] * row(k)[k];
        for (std::size_t j = k + 1; j <= order_; ++j) row(i)[j] -= factor * row(k)[j];
      }
    }
    for (std::size_t k = order_; k-- > 0;) {
      const Vector unknown = row(k)[order_] *= row(k)[k];
      for (std::size_t i = 0; i < k; ++i) row(i)[order_] -= row(i)[k] * unknown;
    }
  }

  GPUBENCH_INLINE void write(T* x, std::size_t count) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      for (std::size_t i = 0; i < order_; ++i) x[(lane * order_) + i] = row(i)[order_][lane];
    }
  }

 private:
  using Vector = VectorOf<T, Bytes>;

  GPUBENCH_INLINE Vector* row(std::size_t i) { return &elements_[i * (order_ + 1)]; }

  /// In the lanes where `other` is the larger in column k.
  GPUBENCH_INLINE void swap_where_larger(Vector* pivot, Vector* other, std::size_t k) const {
    const Vector of_pivot = pivot[k] < 0 ? -pivot[k] : pivot[k];
    const Vector of_other = other[k] < 0 ? -other[k] : other[k];
    for (std::size_t j = k; j <= order_; ++j) {
      const Vector upper = pivot[j];
      const Vector lower = other[j];
      pivot[j] = of_other > of_pivot ? lower : upper;
      other[j] = of_other > of_pivot ? upper : lower;
    }
  }

  alignas(Bytes) Vector elements_[largest_order * (largest_order + 1)];
  std::size_t order_;
};

template <class T>
void solve_part(const T* a, const T* b, T* x, std::size_t order, Part part) {
  with_simd([=](auto bytes) GPUBENCH_INLINE {
    using Group = Systems<T, bytes()>;
    Group group(order);
    for (std::size_t first = part.begin; first < part.end; first += Group::lanes) {
      const std::size_t count = std::min(Group::lanes, part.end - first);
      group.read(a + (first * order * order), b + (first * order), count);
      group.solve();
      group.write(x + (first * order), count);
    }
  });
}

}  // namespace

template <class T>
void solve_serial(std::span<const T> a, std::span<const T> b, std::span<T> x) {
  const std::size_t order = a.size() / b.size();
  solve_part(a.data(), b.data(), x.data(), order, {0, b.size() / order});
}

template <class T>
void solve_openmp(std::span<const T> a, std::span<const T> b, std::span<T> x, int threads) {
  const std::size_t order = a.size() / b.size();
#pragma omp parallel num_threads(threads)
  solve_part(a.data(), b.data(), x.data(), order, my_part(b.size() / order));
}

template void solve_serial(std::span<const float>, std::span<const float>, std::span<float>);
template void solve_serial(std::span<const double>, std::span<const double>, std::span<double>);
template void solve_openmp(std::span<const float>, std::span<const float>, std::span<float>, int);
template void solve_openmp(std::span<const double>, std::span<const double>, std::span<double>,
                           int);

}  // namespace gpubench::cpu
