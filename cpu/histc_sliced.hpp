// Counting up to 256 bins without a scalar increment, which takes a core over a cycle for each
// value.
//  1. Bins become bytes, and are dealt into four queues by their top two bits.
//  2. The other six bits pick one bit of a 64-bit lane, for eight values at once.
//  3. Those are summed as a circuit would: plane k holds bit k of every count.
#pragma once

#if defined(__x86_64__)

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>

#include "common/histc_rules.hpp"
#include "gpubench/simd.hpp"

#define GPUBENCH_SLICED GPUBENCH_TARGET("fma,popcnt,avx512f,avx512vl,avx512bw,avx512dq,avx512vbmi2")

// NOLINTBEGIN(portability-simd-intrinsics, *-avoid-c-arrays): std::array drops the vector attribute
namespace gpubench::cpu::sliced {

constexpr std::size_t bins = 256;
constexpr std::size_t lookahead_lines = 16;
constexpr std::size_t fewest_values = 8192;  // that repay reading the planes out

inline bool is_supported() {
  return active_simd() == Simd::avx512 && __builtin_cpu_supports("avx512vbmi2");
}

/// A quarter of the bins.
class Queue {
 public:
  static constexpr std::size_t most_pushed = 1024;  // between two calls of drain()

  explicit Queue(std::uint32_t* counts) : counts_(counts) {}

  std::uint8_t* end() { return &bytes_[length_]; }
  void set_end(const std::uint8_t* end) { length_ = end - bytes_.data(); }

  GPUBENCH_SLICED void drain() {
    std::size_t done = 0;
    for (; done + batch <= length_; done += batch) {
      __m512i carry = sum_of<low_planes>(&bytes_[done]);
      for (std::size_t k = low_planes; k < planes; ++k) {
        const __m512i before = planes_[k];
        planes_[k] = before ^ carry;
        carry &= before;
      }
      if (++batches_ == (1 << (planes - low_planes)) - 1) read_planes();
    }
    length_ -= done;
    if (done > 0) std::memcpy(bytes_.data(), &bytes_[done], batch);
  }

  GPUBENCH_SLICED void finish() {
    read_planes();
    for (std::size_t k = 0; k < length_; ++k) ++counts_[bytes_[k] % 64];
  }

 private:
  static constexpr std::size_t low_planes = 4;
  static constexpr std::size_t planes = 10;
  static constexpr std::size_t batch = 8 << low_planes;

  /// Adds 8 << Level bytes to the planes below Level, and returns the carry. A rotation heeds only
  /// the lowest six bits of each lane, so eight loads, a byte apart, take in 64 bytes.
  template <std::size_t Level>
  GPUBENCH_SLICED __m512i sum_of(const std::uint8_t* bytes) {
    if constexpr (Level == 0) {
      return _mm512_maskz_rolv_epi64(0xff, _mm512_set1_epi64(1), _mm512_loadu_si512(bytes));
    } else {
      const __m512i first = sum_of<Level - 1>(bytes);
      const __m512i second =
          sum_of<Level - 1>(bytes + (Level <= 3 ? 1 << (Level - 1) : 4 << Level));
      __m512i& plane = planes_[Level - 1];
      constexpr int parity = 0x96;
      constexpr int carry_given_parity = 0xd4;
      plane = _mm512_ternarylogic_epi64(plane, first, second, parity);
      return _mm512_ternarylogic_epi64(first, second, plane, carry_given_parity);
    }
  }

  GPUBENCH_SLICED void read_planes() {
    std::array<std::uint32_t, planes * 16> words;
    std::memcpy(words.data(), planes_, sizeof(planes_));
    std::memset(planes_, 0, sizeof(planes_));
    batches_ = 0;
    for (std::size_t half = 0; half < 2; ++half) {
      __m512i sums = _mm512_setzero_si512();
      for (std::size_t k = half; k < words.size(); k += 2) {
        const __m512i weight = _mm512_set1_epi16(static_cast<std::int16_t>(1 << (k / 16)));
        sums = _mm512_mask_add_epi16(sums, words[k], sums, weight);
      }
      std::array<std::uint16_t, 32> each;
      _mm512_storeu_si512(each.data(), sums);
      for (std::size_t k = 0; k < each.size(); ++k) counts_[(32 * half) + k] += each[k];
    }
  }

  __m512i planes_[planes] = {};
  alignas(64) std::array<std::uint8_t, most_pushed + (2 * batch)> bytes_;
  std::size_t length_ = 0;
  std::size_t batches_ = 0;
  std::uint32_t* counts_;
};

/// `bins_at(step, bytes)` gives the bins of 64 values, for each of `steps`.
template <class BinsAt>
GPUBENCH_SLICED void count(std::size_t steps, std::span<std::uint32_t, bins> counts,
                           const BinsAt& bins_at) {
  std::array queues{Queue(counts.data()), Queue(&counts[64]), Queue(&counts[128]),
                    Queue(&counts[192])};
  for (std::size_t step = 0; step < steps;) {
    std::array<std::uint8_t*, 4> ends;
    for (std::size_t k = 0; k < 4; ++k) ends[k] = queues[k].end();
    for (const std::size_t last = std::min(steps, step + (Queue::most_pushed / 64)); step < last;
         ++step) {
      __m512i bytes;
      bins_at(step, bytes);
      const __mmask64 top = _mm512_movepi8_mask(bytes);
      const __mmask64 next = _mm512_movepi8_mask(_mm512_add_epi8(bytes, bytes));
      const std::array<__mmask64, 4> members{~(top | next), ~top & next, top & ~next, top & next};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) {
        _mm512_storeu_si512(ends[k], _mm512_mask_compress_epi8(bytes, members[k], bytes));
        ends[k] += __builtin_popcountll(members[k]);
      }
    }
    for (std::size_t k = 0; k < 4; ++k) {
      queues[k].set_end(ends[k]);
      queues[k].drain();
    }
  }
  for (Queue& queue : queues) queue.finish();
}

/// As for all that follow, `values` are a multiple of 64, and fewer than 2^32.
GPUBENCH_SLICED inline void count_bytes(std::span<const std::uint8_t> values,
                                        std::span<std::uint32_t, bins> counts) {
  count(values.size() / 64, counts, [&](std::size_t step, __m512i& bytes) GPUBENCH_SLICED {
    __builtin_prefetch(values.data() + (64 * (step + lookahead_lines)));
    bytes = _mm512_loadu_si512(&values[64 * step]);
  });
}

/// Returns how many values lay outside the range, which it counts in bin 0. It reads in several
/// places at once, as that keeps more of the memory's bandwidth in use.
template <bool MayIgnore, class T>
GPUBENCH_SLICED std::uint32_t count_floats(std::span<const T> values, histc_rules::Range<T> range,
                                           std::int32_t used_bins,
                                           std::span<std::uint32_t, bins> counts) {
  constexpr std::size_t line = 64 / sizeof(T);
  const std::size_t stream = values.size() / sizeof(T);
  const histc_rules::FusedBinner<T> binner(range, used_bins);
  const __m512i last_bin = _mm512_set1_epi8(static_cast<char>(used_bins - 1));
  std::array<histc_rules::Key<T>, line> ignored{};
  count(values.size() / 64, counts, [&](std::size_t step, __m512i& bytes) GPUBENCH_SLICED {
    alignas(64) std::array<std::int32_t, 64> found;
#pragma GCC unroll 8
    for (std::size_t part = 0; part < sizeof(T); ++part) {
      const T* const from = values.data() + (part * stream) + (step * line);
      __builtin_prefetch(from + (lookahead_lines * line));
      alignas(64) std::array<T, line> kept;
      std::memcpy(kept.data(), from, 64);
#pragma omp simd simdlen(line)
      for (std::size_t k = 0; k < line; ++k) {
        // NOLINTNEXTLINE(clang-diagnostic-bitwise-instead-of-logical): a branch would not vectorise
        const bool is_in = !MayIgnore || ((kept[k] >= range.min) & (kept[k] <= range.max));
        ignored[k] += is_in ? 0 : 1;
        found[(part * line) + k] = binner.unclamped(is_in ? kept[k] : range.min);
      }
    }
    __m512i quarters[4];
    std::memcpy(quarters, found.data(), sizeof(quarters));
    bytes = _mm512_packus_epi16(_mm512_packs_epi32(quarters[0], quarters[1]),
                                _mm512_packs_epi32(quarters[2], quarters[3]));
    bytes = _mm512_min_epu8(bytes, last_bin);
  });
  return std::reduce(ignored.begin(), ignored.end());
}

}  // namespace gpubench::cpu::sliced
// NOLINTEND(portability-simd-intrinsics, *-avoid-c-arrays)

#endif
