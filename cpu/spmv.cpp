// Threads take equal numbers of entries, not of rows, so a long row is shared among several. Four
// sums in each row keep its additions from waiting for each other.
#include "cpu/spmv.hpp"

#include <algorithm>

#include "gpubench/share.hpp"
#include "gpubench/simd.hpp"

namespace gpubench::cpu {
namespace {

constexpr std::size_t lookahead = 256;  // entries

template <class T>
GPUBENCH_INLINE inline T sum_of(const Csr<T>& a, const T* x, Part entries) {
  const auto term = [&](std::size_t k) GPUBENCH_INLINE { return a.data[k] * x[a.indices[k]]; };
  T first = 0;
  T second = 0;
  T third = 0;
  T fourth = 0;
  std::size_t k = entries.begin;
  for (; k + 4 <= entries.end; k += 4) {
    __builtin_prefetch(a.data.data() + k + lookahead);
    __builtin_prefetch(a.indices.data() + k + lookahead);
    first += term(k);
    second += term(k + 1);
    third += term(k + 2);
    fourth += term(k + 3);
  }
  for (; k < entries.end; ++k) first += term(k);
  return (first + second) + (third + fourth);
}

/// Leaves out the entries from `end` on.
template <class T>
void multiply_rows(const Csr<T> a, const T* x, T* y, Part rows, std::size_t end) {
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const auto begin = static_cast<std::size_t>(a.indptr[row]);
    y[row] = sum_of(a, x, {begin, std::min<std::size_t>(a.indptr[row + 1], end)});
  }
}

}  // namespace

template <class T>
void spmv_serial(const Csr<T>& a, std::span<const T> x, std::span<T> y) {
  multiply_rows(a, x.data(), y.data(), {0, y.size()}, a.data.size());
}

template <class T>
void spmv_openmp(const Csr<T>& a, std::span<const T> x, std::span<T> y, int threads) {
  const auto first_row_from = [&](std::size_t entry) -> std::size_t {
    return std::ranges::lower_bound(a.indptr, static_cast<std::int32_t>(entry)) - a.indptr.begin();
  };
#pragma omp parallel num_threads(threads)
  {
    // A thread writes the rows that begin among its entries, and adds to the row before them.
    const Part entries = my_part(a.data.size());
    const bool is_last = omp_get_thread_num() + 1 == omp_get_num_threads();
    const Part rows{first_row_from(entries.begin),
                    is_last ? y.size() : first_row_from(entries.end)};
    multiply_rows(a, x.data(), y.data(), rows, entries.end);
    const Part rest{entries.begin, std::min<std::size_t>(a.indptr[rows.begin], entries.end)};
    const T sum = sum_of(a, x.data(), rest);
#pragma omp barrier
    if (rest.begin < rest.end) {
      T& shared_row = y[rows.begin - 1];
#pragma omp atomic
      shared_row += sum;
    }
  }
}

template void spmv_serial(const Csr<float>&, std::span<const float>, std::span<float>);
template void spmv_serial(const Csr<double>&, std::span<const double>, std::span<double>);
template void spmv_openmp(const Csr<float>&, std::span<const float>, std::span<float>, int);
template void spmv_openmp(const Csr<double>&, std::span<const double>, std::span<double>, int);

}  // namespace gpubench::cpu
