// Each thread counts into a table of its own, and all threads share the merging.
#include "cpu/histc.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "cpu/histc_counting.hpp"
#include "gpubench/share.hpp"

namespace gpubench::cpu {
namespace {

using histc_rules::byte_values;
using histc_rules::Range;
using Table = std::span<std::int64_t>;

// Two barriers and the merging take as long as counting this many values.
constexpr std::size_t most_for_one_thread = 4096;

template <class T>
constexpr bool is_byte = std::is_same_v<T, std::uint8_t>;

/// How the scratch array is divided: a cache line for each thread's extremes, then the tables.
template <class T>
class Layout {
 public:
  Layout(std::size_t size, std::size_t bins, int threads)
      : threads_(threads),
        length_(is_byte<T> ? byte_values : bins),
        stride_((length_ + line - 1) / line * line),
        // Clearing and merging a table costs about as much as counting a quarter as many values.
        tables_(static_cast<int>(std::clamp<std::size_t>(4 * size / length_, 1, threads))) {}

  [[nodiscard]] int tables() const { return tables_; }
  [[nodiscard]] std::size_t size() const { return offset_of(tables_); }
  [[nodiscard]] Table table(Table scratch, int index) const {
    return scratch.subspan(offset_of(index), length_);
  }
  [[nodiscard]] static Table extremes(Table scratch, int thread) {
    return scratch.subspan(thread * line, 2);
  }

 private:
  static constexpr std::size_t line = 8;
  [[nodiscard]] std::size_t offset_of(int table) const {
    return (threads_ * line) + (table * stride_);
  }

  int threads_;
  std::size_t length_;
  std::size_t stride_;
  int tables_;
};

void clear(Table table) { std::fill(table.begin(), table.end(), 0); }

std::int32_t bins_in(Table counts) { return static_cast<std::int32_t>(counts.size()); }

/// Adds the counts of byte values to the bins that they fall in.
void fold_bytes(Table by_value, Range<std::uint8_t> range, Table counts) {
  if (!is_given(range)) {
    range = {0, byte_values - 1};
    while (range.min < range.max && by_value[range.min] == 0) ++range.min;
    while (range.min < range.max && by_value[range.max] == 0) --range.max;
    range = widened(range);
  }
  for (int value = 0; value < byte_values; ++value) {
    if (by_value[value] != 0 && contains(range, value)) {
      counts[bin_of(value, range, bins_in(counts))] += by_value[value];
    }
  }
}

/// Every thread of the team calls this, and each gets the range of all the values.
template <class T>
Range<T> find_range_together(std::span<const T> values, Table scratch) {
  using Key = histc_rules::Key<T>;
  auto all = counting::find_extremes(my_share(values));
  const Table mine = Layout<T>::extremes(scratch, omp_get_thread_num());
  mine[0] = all.least;
  mine[1] = all.greatest;
#pragma omp barrier
  for (int thread = 0; thread < omp_get_num_threads(); ++thread) {
    const Table theirs = Layout<T>::extremes(scratch, thread);
    all = merged(all, {static_cast<Key>(theirs[0]), static_cast<Key>(theirs[1])});
  }
  return range_of(all);
}

/// Every thread of the team calls this, and each leaves its own share of `sums` complete.
template <class T>
void count_together(std::span<const T> values, counting::Counted<T> counted,
                    const Layout<T>& layout, Table scratch, Table sums) {
  const int thread = omp_get_thread_num();
  const int tables = std::min(layout.tables(), omp_get_num_threads());
  const Table my_sums = my_share(sums);
  clear(my_sums);
  if (tables == 1) {
#pragma omp barrier
    if (thread == 0) counting::add_to_table(values, counted, sums);
    return;
  }
  if (thread < tables) {
    const Table table = layout.table(scratch, thread);
    clear(table);
    counting::add_to_table(share(values, thread, tables), counted, table);
  }
#pragma omp barrier
  for (int index = 0; index < tables; ++index) {
    const Table part = my_share(layout.table(scratch, index));
    for (std::size_t bin = 0; bin < part.size(); ++bin) my_sums[bin] += part[bin];
  }
}

}  // namespace

template <class T>
void histc_serial(std::span<const T> values, Range<T> range, Table counts) {
  clear(counts);
  if constexpr (is_byte<T>) {
    std::array<std::int64_t, byte_values> by_value{};
    counting::add_to_table(values, {range, true}, by_value);
    fold_bytes(by_value, range, counts);
  } else {
    const Range<T> used = is_given(range) ? range : range_of(counting::find_extremes(values));
    if (is_usable(used, bins_in(counts)))
      counting::add_to_table(values, {used, !is_given(range)}, counts);
  }
}

template <class T>
std::size_t histc_scratch_size(std::size_t size, std::size_t bins, int threads) {
  return Layout<T>(size, bins, threads).size();
}

template <class T>
void histc_openmp(std::span<const T> values, Range<T> range, Table counts, Table scratch,
                  int threads) {
  if (values.size() <= most_for_one_thread) {
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0) histc_serial(values, range, counts);
    return;
  }
  const Layout<T> layout(values.size(), counts.size(), threads);
  if constexpr (is_byte<T>) {
    alignas(64) std::array<std::int64_t, byte_values> by_value;
#pragma omp parallel num_threads(threads)
    {
      clear(my_share(counts));
      count_together(values, {range, true}, layout, scratch, by_value);
    }
    fold_bytes(by_value, range, counts);
  } else {
#pragma omp parallel num_threads(threads)
    {
      const Range<T> used = is_given(range) ? range : find_range_together(values, scratch);
      if (is_usable(used, bins_in(counts))) {
        count_together(values, {used, !is_given(range)}, layout, scratch, counts);
      } else {
        clear(my_share(counts));
      }
    }
  }
}

#define GPUBENCH_INSTANTIATE(T)                                              \
  template void histc_serial(std::span<const T>, Range<T>, Table);           \
  template std::size_t histc_scratch_size<T>(std::size_t, std::size_t, int); \
  template void histc_openmp(std::span<const T>, Range<T>, Table, Table, int);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::uint8_t)

}  // namespace gpubench::cpu
