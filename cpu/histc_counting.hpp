// One thread's passes over its part of the data. From a plain loop to this:
//  1. Bins are computed with vector instructions, a block ahead of the scalar increments.
//  2. Consecutive values go to different copies of the table, so that an increment does not wait
//     for the one before it when they hit the same bin.
//  3. Ignored values are counted in bin 0 and taken off at the end, so nothing branches on data.
//  4. Bytes are counted by value, which gives their range for free; bins come afterwards.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/histc_rules.hpp"
#include "cpu/histc_sliced.hpp"
#include "gpubench/simd.hpp"
#include "gpubench/sweep.hpp"

namespace gpubench::cpu::counting {

constexpr std::size_t block = 64;
constexpr std::size_t copies = 8;
constexpr std::size_t most_copied_bins = 1024;  // all copies together stay in the L1 cache
constexpr std::size_t lookahead_bytes = 4096;

/// The values to count.
template <class T>
struct Counted {
  histc_rules::Range<T> range;
  bool holds_all;  ///< as the data's own range does
};

using Bins = std::array<std::int32_t, block>;

template <class T>
GPUBENCH_INLINE inline void prefetch_ahead(std::span<const T> values, std::size_t first) {
  const std::size_t ahead = first + (lookahead_bytes / sizeof(T));
  if (ahead + block > values.size()) return;
  for (std::size_t k = 0; k < block; k += 64 / sizeof(T)) __builtin_prefetch(&values[ahead + k]);
}

template <class T>
histc_rules::Extremes<T> find_extremes(std::span<const T> values) {
  return with_simd([values](auto) GPUBENCH_INLINE {
    using Keys = std::array<histc_rules::Key<T>, line_size<T>>;
    const histc_rules::Extremes<T> none;
    alignas(64) Keys lows;
    alignas(64) Keys highs;
    lows.fill(none.least);
    highs.fill(none.greatest);
    const std::span<const T> rest = sweep(values, [&](const T* line) GPUBENCH_INLINE {
#pragma omp simd
      for (std::size_t k = 0; k < line_size<T>; ++k) {
        const auto key = histc_rules::key_of(line[k]);
        lows[k] = key < lows[k] ? key : lows[k];
        highs[k] = key > highs[k] ? key : highs[k];
      }
    });
    auto least = *std::min_element(lows.begin(), lows.end());
    auto greatest = *std::max_element(highs.begin(), highs.end());
    for (const T value : rest) {
      const auto key = histc_rules::key_of(value);
      least = key < least ? key : least;
      greatest = key > greatest ? key : greatest;
    }
    return histc_rules::Extremes<T>{least, greatest};
  });
}

/// Writes the bins of `count` values, 0 for an ignored one, and adds to `ignored` for those.
template <class T, class Binner>
GPUBENCH_INLINE inline void find_bins(const T* values, std::size_t count,
                                      histc_rules::Range<T> range, Binner bin_of, Bins& found,
                                      std::uint32_t& ignored) {
  for (std::size_t k = 0; k < count; ++k) {
    const T value = values[k];
    const T not_below = value >= range.min ? value : range.min;
    const T kept = not_below <= range.max ? not_below : range.min;
    ignored += kept == value ? 0 : 1;
    found[k] = bin_of(kept);
  }
}

template <class T, class Binner, class Add>
GPUBENCH_INLINE inline std::uint32_t add_in_blocks(std::span<const T> values,
                                                   histc_rules::Range<T> range, Binner bin_of,
                                                   Add add) {
  alignas(64) std::array<Bins, 2> found;
  std::uint32_t ignored = 0;
  const std::size_t blocks = values.size() / block;
  if (blocks > 0) find_bins(values.data(), block, range, bin_of, found[0], ignored);
  for (std::size_t index = 0; index < blocks; ++index) {
    const std::size_t next = index + 1;
    prefetch_ahead(values, next * block);
    if (next < blocks)
      find_bins(&values[next * block], block, range, bin_of, found[next % 2], ignored);
    const Bins& ready = found[index % 2];
    for (std::size_t k = 0; k < block; k += copies) {
      for (std::size_t copy = 0; copy < copies; ++copy) add(ready[k + copy], copy);
    }
  }
  const auto rest = values.subspan(blocks * block);
  find_bins(rest.data(), rest.size(), range, bin_of, found[0], ignored);
  for (std::size_t k = 0; k < rest.size(); ++k) add(found[0][k], 0);
  return ignored;
}

/// Calls `add(bin, copy)` for each of fewer than 2^32 floats, and returns how many were ignored.
template <class T, class Add>
std::uint32_t for_each_bin(std::span<const T> values, histc_rules::Range<T> range,
                           std::int32_t bins, Add add) {
  return with_simd([=](auto bytes) GPUBENCH_INLINE {
    constexpr bool has_fma = bytes() >= 32;
    if (has_fma && histc_rules::FusedBinner<T>::suits(range)) {
      return add_in_blocks(values, range, histc_rules::FusedBinner<T>(range, bins), add);
    }
    return add_in_blocks(
        values, range,
        [=](T value) GPUBENCH_INLINE { return histc_rules::bin_of(value, range, bins); }, add);
  });
}

/// The same for bytes, where a value is its own bin.
template <class Add>
std::uint32_t for_each_bin(std::span<const std::uint8_t> values,
                           histc_rules::Range<std::uint8_t> /*range*/, std::int32_t /*bins*/,
                           Add add) {
  std::size_t k = 0;
  for (; k + copies <= values.size(); k += copies) {
    for (std::size_t copy = 0; copy < copies; ++copy) add(values[k + copy], copy);
  }
  for (; k < values.size(); ++k) add(values[k], 0);
  return 0;
}

template <class T>
void add_through_copies(std::span<const T> values, histc_rules::Range<T> range,
                        std::span<std::int64_t> table) {
  alignas(64) std::array<std::uint32_t, most_copied_bins * copies> storage;
  std::uint32_t* const counters = storage.data();
  std::fill_n(counters, table.size() * copies, 0);
  table[0] -= for_each_bin(values, range, static_cast<std::int32_t>(table.size()),
                           [counters](std::size_t bin, std::size_t copy)
                               GPUBENCH_INLINE { ++counters[(bin * copies) + copy]; });
  for (std::size_t bin = 0; bin < table.size(); ++bin) {
    std::uint32_t sum = 0;
    for (std::size_t copy = 0; copy < copies; ++copy) sum += counters[(bin * copies) + copy];
    table[bin] += sum;
  }
}

/// Counts as many of the values as it can, and returns the rest.
template <class T>
std::span<const T> add_sliced(std::span<const T> values, [[maybe_unused]] Counted<T> counted,
                              [[maybe_unused]] std::span<std::int64_t> table) {
#if defined(__x86_64__)
  if (!sliced::is_supported() || table.size() > sliced::bins ||
      values.size() < sliced::fewest_values)
    return values;
  const auto whole = values.first(values.size() / 64 * 64);
  std::array<std::uint32_t, sliced::bins> counts{};
  if constexpr (std::is_integral_v<T>) {
    sliced::count_bytes(whole, counts);
  } else {
    if (!histc_rules::FusedBinner<T>::suits(counted.range)) return values;
    const auto count =
        counted.holds_all ? sliced::count_floats<false, T> : sliced::count_floats<true, T>;
    table[0] -= count(whole, counted.range, static_cast<std::int32_t>(table.size()), counts);
  }
  for (std::size_t bin = 0; bin < table.size(); ++bin) table[bin] += counts[bin];
  return values.subspan(whole.size());
#else
  return values;
#endif
}

/// Adds to `table`: floats by bin, bytes by value.
template <class T>
void add_to_table(std::span<const T> values, Counted<T> counted, std::span<std::int64_t> table) {
  const auto range = counted.range;
  constexpr std::size_t round = std::size_t{1} << 30;  // no 32-bit counter can overflow
  for (std::size_t first = 0; first < values.size(); first += round) {
    const auto part =
        add_sliced(values.subspan(first, std::min(round, values.size() - first)), counted, table);
    if (table.size() <= most_copied_bins && part.size() >= table.size() * 16) {
      add_through_copies(part, range, table);
    } else {
      const auto ignored =
          for_each_bin(part, range, static_cast<std::int32_t>(table.size()),
                       [table](std::size_t bin, std::size_t) GPUBENCH_INLINE { ++table[bin]; });
      table[0] -= ignored;
    }
  }
}

}  // namespace gpubench::cpu::counting
