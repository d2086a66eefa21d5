// A plain loop waits for each addition. Here a vector sums its own lanes by shifts, and only its
// total waits for the vector before. Threads take a block each in every round: one pass finds the
// blocks' totals, and a second, from the cache, writes the sums.
#include "cpu/scan.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "common/scan_rules.hpp"
#include "cpu/vectors.hpp"
#include "gpubench/share.hpp"
#include "gpubench/sweep.hpp"

namespace gpubench::cpu {
namespace {

using scan_rules::Sum;

template <class T>
constexpr std::size_t block_size = (256 << 10) / sizeof(T);

/// Each lane gains the one `Shift` before it, then the one twice as far, and so on.
template <std::size_t Shift, class Vector, std::size_t... Lane>
GPUBENCH_INLINE inline void sum_lanes(Vector& values, std::index_sequence<Lane...> lanes) {
  if constexpr (Shift < sizeof...(Lane)) {
    Vector shifted;
    pick_lanes<(Lane + sizeof...(Lane) - Shift)...>(shifted, Vector{}, values);
    values += shifted;
    sum_lanes<2 * Shift>(values, lanes);
  }
}

/// Returns the block's total. `before` is added last, or a large one would round small values away.
template <class T>
T scan_block(std::span<const T> values, T* sums, T before, Stores stores) {
  return with_simd([=](auto bytes) GPUBENCH_INLINE {
    using Vector = VectorOf<T, bytes()>;
    constexpr std::size_t lanes = bytes() / sizeof(T);
    Vector totals{};
    std::size_t done = 0;
    for (; done + lanes <= values.size(); done += lanes) {
      __builtin_prefetch(values.data() + done + (32 * line_size<T>));
      Vector running;
      load(running, values.data() + done);
      sum_lanes<1>(running, std::make_index_sequence<lanes>{});
      store(sums + done, Vector(running + totals + before), stores);
      totals += running[lanes - 1];
    }
    T total = totals[0];
    for (; done < values.size(); ++done) {
      total += values[done];
      sums[done] = total + before;
    }
    return total;
  });
}

/// The lanes' sums are added up often. With periodic values each would grow, though they cancel.
template <class T>
T total_of(std::span<const T> values) {
  return with_simd([=](auto bytes) GPUBENCH_INLINE {
    constexpr std::size_t run = 16 * bytes() / sizeof(T);
    const T* data = values.data();
    const T* const end = data + values.size();
    T total = 0;
    for (; end - data >= static_cast<std::ptrdiff_t>(run); data += run) {
      T sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t k = 0; k < run; ++k) sum += data[k];
      total += sum;
    }
    return total + std::reduce(data, end);
  });
}

template <class T>
std::span<const Sum<T>> at_most(std::size_t count, std::span<const T> values, std::size_t first) {
  return {reinterpret_cast<const Sum<T>*>(&values[first]), std::min(count, values.size() - first)};
}

}  // namespace

template <class T>
void scan_serial(std::span<const T> values, std::span<T> sums) {
  const Stores stores = stores_for(2 * sums.size_bytes());
  Sum<T> before = 0;
  for (std::size_t first = 0; first < values.size(); first += block_size<T>) {
    before += scan_block(at_most(block_size<T>, values, first),
                         reinterpret_cast<Sum<T>*>(&sums[first]), before, stores);
  }
  finish(stores);
}

template <class T>
void scan_openmp(std::span<const T> values, std::span<T> sums, int threads) {
  if (threads == 1) return scan_serial(values, sums);
  const Stores stores = stores_for(2 * sums.size_bytes());
  // Rounds alternate between two sets of totals, so that each needs only one barrier.
  std::vector<Sum<T>> two_sets(2 * static_cast<std::size_t>(threads));
#pragma omp parallel num_threads(threads)
  {
    const int me = omp_get_thread_num();
    const int team = omp_get_num_threads();
    const std::size_t round_size = team * block_size<T>;
    Sum<T> before = 0;
    for (std::size_t first = 0; first < values.size(); first += round_size) {
      const auto round = at_most(round_size, values, first);
      const auto block = my_share(round);
      Sum<T>* const totals = &two_sets[first / round_size % 2 * team];
      totals[me] = total_of(block);
#pragma omp barrier
      scan_block(block, reinterpret_cast<Sum<T>*>(&sums[first]) + (block.data() - round.data()),
                 before + std::reduce(totals, totals + me), stores);
      before += std::reduce(totals, totals + team);
    }
    finish(stores);
  }
}

#define GPUBENCH_INSTANTIATE(T)                                \
  template void scan_serial(std::span<const T>, std::span<T>); \
  template void scan_openmp(std::span<const T>, std::span<T>, int);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::int32_t)
GPUBENCH_INSTANTIATE(std::int64_t)

}  // namespace gpubench::cpu
