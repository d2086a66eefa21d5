// Philox needs no state but a counter, so each vector lane takes one. Uniform variates go from the
// registers to memory, and normal ones by way of a block in the first-level cache.
#include "cpu/random.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <type_traits>
#include <utility>

#include "cpu/vectors.hpp"
#include "gpubench/share.hpp"
#include "libraries/libmvec.hpp"

namespace gpubench::cpu {
namespace {

using Word = std::uint64_t;

constexpr std::size_t block_counters = 64;
constexpr Word low_half = 0xffffffff;

template <class T>
constexpr std::size_t block_size = block_counters * 16 / sizeof(T);

template <class T>
using Block = std::array<T, block_size<T>>;

/// A word lies in the low half of a lane. The multiplier ignores what collects in the high half.
/// `take(place, pairs)` gets each vector of a block's words, two to a lane and in order.
template <std::size_t Bytes, class Take>
GPUBENCH_INLINE inline void philox(Word counter, Word key, const Take& take) {
  using Vector = VectorOf<Word, Bytes>;
  constexpr std::size_t lanes = Bytes / sizeof(Word);
  // Enough to cover the latency of a round, and few enough for the registers.
  constexpr std::size_t in_flight = Bytes == 64 ? 4 : 2;
  Vector lane_numbers{};
  // In this order, interleaving two vectors needs no move between their 16-byte parts.
  for (std::size_t lane = 0; lane < lanes; ++lane)
    lane_numbers[lane] = (lane / 2) + (lane % 2 * lanes / 2);

  for (std::size_t done = 0; done < block_counters; done += in_flight * lanes) {
    Vector words[in_flight][4] = {};
#pragma GCC unroll 4
    for (std::size_t k = 0; k < in_flight; ++k) {
      words[k][0] = lane_numbers + (counter + done + (k * lanes));
      words[k][1] = words[k][0] >> 32;
    }
#pragma GCC unroll 10
    for (Word round = 0; round < 10; ++round) {
#pragma GCC unroll 4
      for (auto& x : words) {
        Vector left = x[0];
        Vector right = x[2];
        multiply_low_halves(left, 0xD2511F53);
        multiply_low_halves(right, 0xCD9E8D57);
        x[0] = (right >> 32) ^ x[1] ^ (key + (round * 0x9E3779B9));
        x[2] = (left >> 32) ^ x[3] ^ ((key >> 32) + (round * 0xBB67AE85));
        x[1] = right;
        x[3] = left;
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < in_flight; ++k) {
      const Vector first = (words[k][0] & low_half) | (words[k][1] << 32);
      const Vector second = (words[k][2] & low_half) | (words[k][3] << 32);
      [&]<std::size_t... Lane>(std::index_sequence<Lane...>) GPUBENCH_INLINE {
        Vector pairs;
        pick_lanes<((Lane & ~1) + (Lane % 2 * lanes))...>(pairs, first, second);
        take(2 * ((done / lanes) + k), pairs);
        pick_lanes<((Lane | 1) + (Lane % 2 * lanes))...>(pairs, first, second);
        take((2 * ((done / lanes) + k)) + 1, pairs);
      }(std::make_index_sequence<lanes>());
    }
  }
}

/// A float takes a word, and a double 53 bits of a pair. Those are converted in two parts, as only
/// AVX-512 converts 64-bit integers.
template <class T, std::size_t Bytes>
GPUBENCH_INLINE inline void to_uniform(const VectorOf<Word, Bytes>& pairs,
                                       VectorOf<T, Bytes>& out) {
  using Values = VectorOf<T, Bytes>;
  if constexpr (std::is_same_v<T, float>) {
    const auto words = reinterpret_cast<VectorOf<std::uint32_t, Bytes>>(pairs);
    out = (__builtin_convertvector(words, Values) * 0x1p-32F) + 0x1p-33F;
  } else {
    constexpr Word two_to_52 = Word{0x433} << 52;
    const auto bits = (pairs & low_half) ^ (pairs >> 32 << 21);
    const Values high = reinterpret_cast<Values>(two_to_52 | (bits >> 32)) - 0x1p52;
    const Values low = reinterpret_cast<Values>(two_to_52 | (bits & low_half)) - 0x1p52;
    out = (((high * 0x1p32) + low) * 0x1p-53) + 0x1p-54;
  }
}

template <std::size_t Bytes, class T>
GPUBENCH_INLINE inline void to_normal(Block<T>& values) {
  constexpr std::size_t pairs = block_size<T> / 2;
  alignas(64) std::array<T, pairs> firsts;
  alignas(64) std::array<T, pairs> seconds;
#pragma omp simd
  for (std::size_t k = 0; k < pairs; ++k) {
    firsts[k] = values[2 * k];
    seconds[k] = values[(2 * k) + 1] * (2 * std::numbers::pi_v<T>);
  }
  for (std::size_t k = 0; k < pairs; k += Bytes / sizeof(T)) {
    VectorOf<T, Bytes> radius;
    VectorOf<T, Bytes> sine;
    load(radius, &firsts[k]);
    load(sine, &seconds[k]);
    auto cosine = sine;
    libraries::vector_log(radius);
    radius *= -2;
    vector_sqrt(radius);
    libraries::vector_sin(sine);
    libraries::vector_cos(cosine);
    sine *= radius;
    cosine *= radius;
    store(&firsts[k], sine, Stores::cached);
    store(&seconds[k], cosine, Stores::cached);
  }
#pragma omp simd
  for (std::size_t k = 0; k < pairs; ++k) {
    values[2 * k] = firsts[k];
    values[(2 * k) + 1] = seconds[k];
  }
}

/// Fills `part` of `all`.
template <class T>
void generate(Distribution distribution, Word seed, std::span<T> all, std::span<T> part) {
  const Stores stores = stores_for(all.size_bytes());
  const std::size_t offset = part.data() - all.data();
  with_simd([=](auto bytes) GPUBENCH_INLINE {
    for (std::size_t done = 0; done < part.size(); done += block_size<T>) {
      alignas(64) Block<T> block;
      const bool is_final =
          distribution == Distribution::uniform && part.size() - done >= block.size();
      T* const to = is_final ? &part[done] : block.data();
      philox<bytes()>((offset + done) * sizeof(T) / 16, seed,
                      [&](std::size_t place, const auto& pairs) GPUBENCH_INLINE {
                        VectorOf<T, bytes()> values;
                        to_uniform<T, bytes()>(pairs, values);
                        store(to + (place * bytes() / sizeof(T)), values,
                              is_final ? stores : Stores::cached);
                      });
      if (is_final) continue;
      if (distribution == Distribution::normal) to_normal<bytes(), T>(block);
      if (part.size() - done < block.size()) {
        std::copy_n(block.begin(), part.size() - done, &part[done]);
        break;
      }
      for (std::size_t k = 0; k < block.size(); k += bytes() / sizeof(T)) {
        VectorOf<T, bytes()> values;
        load(values, &block[k]);
        store(&part[done + k], values, stores);
      }
    }
  });
  finish(stores);
}

}  // namespace

template <class T>
void random_serial(Distribution distribution, std::uint64_t seed, std::span<T> out) {
  generate(distribution, seed, out, out);
}

template <class T>
void random_openmp(Distribution distribution, std::uint64_t seed, std::span<T> out, int threads) {
#pragma omp parallel num_threads(threads)
  generate(distribution, seed, out, my_share(out));
}

template void random_serial(Distribution, std::uint64_t, std::span<float>);
template void random_serial(Distribution, std::uint64_t, std::span<double>);
template void random_openmp(Distribution, std::uint64_t, std::span<float>, int);
template void random_openmp(Distribution, std::uint64_t, std::span<double>, int);

}  // namespace gpubench::cpu
