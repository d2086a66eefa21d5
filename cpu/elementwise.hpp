// The loop of every workload that maps arrays to an array, element by element.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "cpu/vectors.hpp"
#include "gpubench/sweep.hpp"

namespace gpubench::cpu {

/// Calls `work(values, sources...)` on each run of Count vectors. `values` holds the run of `in`,
/// and what it holds afterwards goes to `out`. `sources` point at the run in `in` and in `others`.
/// A last, partial run is padded with ones. To be called under with_simd().
template <std::size_t Bytes, std::size_t Count, class T, class Work, class... Others>
GPUBENCH_INLINE inline void map_vectors(std::span<T> out, Stores stores, const Work& work,
                                        const T* in, const Others*... others) {
  constexpr std::size_t lanes = Bytes / sizeof(T);
  constexpr std::size_t run = Count * lanes;
  constexpr std::size_t streams = 4;
  constexpr std::size_t lookahead = 16 * line_size<T>;
  const auto map_run = [&work](T* to, Stores how, const T* first,
                               const auto*... rest) GPUBENCH_INLINE {
    VectorOf<T, Bytes> values[Count];  // std::array drops the vector attribute
#pragma GCC unroll 16
    for (std::size_t k = 0; k < Count; ++k) load(values[k], first + (k * lanes));
    work(values, first, rest...);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < Count; ++k) store(to + (k * lanes), values[k], how);
  };

  T* const to = out.data();
  // An array beyond the core's own cache is walked in several places at once, as sweep() explains.
  const std::size_t length =
      out.size_bytes() > (2 << 20) ? (out.size() - lookahead) / streams / run * run : 0;
  for (std::size_t offset = 0; offset < length; offset += run) {
#pragma GCC unroll 1
    for (std::size_t at = offset; at < streams * length; at += length) {
      for (std::size_t k = at + lookahead; k < at + run + lookahead; k += line_size<T>) {
        __builtin_prefetch(in + k);
        (__builtin_prefetch(others + k), ...);
        if (stores == Stores::cached) __builtin_prefetch(to + k, 1);
      }
      map_run(to + at, stores, in + at, (others + at)...);
    }
  }
  std::size_t done = streams * length;
  for (; done + run <= out.size(); done += run)
    map_run(to + done, stores, in + done, (others + done)...);
  finish(stores);
  if (done == out.size()) return;

  const std::size_t left = out.size() - done;
  const auto padded = [=](const T* from) GPUBENCH_INLINE {
    std::array<T, run> copy;
    copy.fill(1);
    std::copy_n(from + done, left, copy.begin());
    return copy;
  };
  std::array<T, run> results;
  map_run(results.data(), Stores::cached, padded(in).data(), padded(others).data()...);
  std::copy_n(results.begin(), left, to + done);
}

}  // namespace gpubench::cpu
