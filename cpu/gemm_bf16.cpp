// A and B are packed into panels of 32 rows or columns, padded with zeros. Two panels give a square
// of C, whose sums stay in registers. A thread keeps some panels of B in its cache while A goes by.
#include "cpu/gemm_bf16.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "common/bf16_units.hpp"
#include "cpu/vectors.hpp"

namespace gpubench::cpu {
namespace {

constexpr std::size_t side = 32;
constexpr std::size_t pairs = side / 2;
constexpr std::size_t block_pairs = side * pairs;

std::size_t blocks_for(std::size_t count) { return (count + side - 1) / side; }

}  // namespace

bool has_bf16_units() { return bf16_units::in_use() != bf16_units::Kind::none; }

LibraryReport describe_bf16_units() {
  return {.version = "gpubench's bf16 product",
          .threading = "OpenMP",
          .kernel = bf16_units::in_use() == bf16_units::Kind::amx ? "AMX" : "AVX-512 BF16"};
}

std::size_t gemm_bf16_scratch_size(std::size_t rows, std::size_t inner, std::size_t columns) {
  return (blocks_for(rows) + blocks_for(columns)) * blocks_for(inner) * block_pairs;
}

#if defined(__x86_64__)

// NOLINTBEGIN(portability-simd-intrinsics)
#define GPUBENCH_BF16 GPUBENCH_TARGET("avx512f,avx512vl,avx512bw,avx512bf16")

namespace {

using Sums = std::array<float, side * side>;

__mmask32 first_lanes(std::size_t count) { return (std::uint64_t{1} << std::min(count, side)) - 1; }

struct Matrix {
  std::span<const Bfloat16> values;
  std::size_t columns;

  /// 32 values of a row, with zeros beyond the matrix.
  GPUBENCH_BF16 void load(__m512i& to, std::size_t row, std::size_t column) const {
    const std::size_t first = (row * columns) + column;
    to = first < values.size()
             ? _mm512_maskz_loadu_epi16(first_lanes(columns - column), &values[first])
             : _mm512_setzero_si512();
  }
};

/// A block has its 32 rows one after another.
GPUBENCH_BF16 void pack_rows(const Matrix& a, std::size_t panel, Bf16Pair* to) {
  for (std::size_t column = 0; column < a.columns; column += side) {
    for (std::size_t row = 0; row < side; ++row, to += pairs) {
      __m512i values;
      a.load(values, (panel * side) + row, column);
      _mm512_storeu_si512(to, values);
    }
  }
}

/// A block has 16 rows of pairs. This packs the blocks at one depth, which lie `stride` apart.
GPUBENCH_BF16 void pack_columns(const Matrix& b, std::size_t depth, std::size_t stride,
                                Bf16Pair* to) {
  constexpr VectorOf<std::uint32_t, 64> lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto left = reinterpret_cast<__m512i>(lanes | ((lanes + 32) << 16));
  const __m512i right = _mm512_add_epi16(left, _mm512_set1_epi16(16));
  for (std::size_t column = 0; column < b.columns; column += side, to += stride) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      __m512i upper;
      __m512i lower;
      b.load(upper, (depth * side) + (2 * pair), column);
      b.load(lower, (depth * side) + (2 * pair) + 1, column);
      _mm512_storeu_si512(to + (pair * side), _mm512_permutex2var_epi16(upper, left, lower));
      _mm512_storeu_si512(to + (pair * side) + 16, _mm512_permutex2var_epi16(upper, right, lower));
    }
  }
}

void square_on_amx(const Bf16Pair* a, const Bf16Pair* b, std::size_t blocks, Sums& sums) {
  asm volatile("tilezero %tmm0\n tilezero %tmm1\n tilezero %tmm2\n tilezero %tmm3");
  for (std::size_t at = 0; at < blocks * block_pairs; at += block_pairs) {
    for (std::size_t k = 0; k < block_pairs; k += 16)  // as A comes from beyond the core's caches
      __builtin_prefetch(a + at + (8 * block_pairs) + k, 0, 2);
    // The hint leaves B, which only passes through, out of the first-level cache.
    asm volatile(
        "tileloadd (%0,%2), %%tmm4\n tileloaddt1 (%1,%2,2), %%tmm6\n"
        "tileloaddt1 64(%1,%2,2), %%tmm7\n tileloadd 1024(%0,%2), %%tmm5"
        :
        : "r"(a + at), "r"(b + at), "r"(64L)
        : "memory");
    bf16_units::Tiles::multiply_add();
  }
  asm volatile(
      "tilestored %%tmm0, (%0,%1)\n tilestored %%tmm1, 64(%0,%1)\n"
      "tilestored %%tmm2, 2048(%0,%1)\n tilestored %%tmm3, 2112(%0,%1)"
      :
      : "r"(sums.data()), "r"(128L)
      : "memory");
}

GPUBENCH_BF16 void square_on_avx512(const Bf16Pair* a, const Bf16Pair* b, std::size_t blocks,
                                    Sums& sums) {
  using bf16_units::Vector;
  constexpr std::size_t rows = 8;
  for (std::size_t first = 0; first < side; first += rows) {
    Vector kept[rows][2] = {};  // NOLINT(*-avoid-c-arrays): std::array drops the vector attribute
    for (std::size_t at = 0; at < blocks * block_pairs; at += block_pairs) {
#pragma GCC unroll 16
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        const Bf16Pair* const factors = a + at + (first * pairs) + pair;
        const Vector left = _mm512_loadu_ps(b + at + (pair * side));
        const Vector right = _mm512_loadu_ps(b + at + (pair * side) + 16);
#pragma GCC unroll 8
        for (std::size_t row = 0; row < rows; ++row) {
          const Vector factor =
              _mm512_castsi512_ps(_mm512_set1_epi32(static_cast<int>(factors[row * pairs])));
          bf16_units::multiply_add(kept[row][0], factor, left);
          bf16_units::multiply_add(kept[row][1], factor, right);
        }
      }
    }
#pragma GCC unroll 16
    for (std::size_t k = 0; k < 2 * rows; ++k)
      _mm512_storeu_ps(&sums[(first * side) + (k * 16)], kept[k / 2][k % 2]);
  }
}

GPUBENCH_BF16 void store_square(const Sums& sums, std::span<Bfloat16> c, std::size_t columns,
                                std::size_t first_row, std::size_t first_column) {
  for (std::size_t row = 0; row < std::min(side, (c.size() / columns) - first_row); ++row) {
    const auto rounded = _mm512_cvtne2ps_pbh(_mm512_loadu_ps(&sums[(row * side) + 16]),
                                             _mm512_loadu_ps(&sums[row * side]));
    _mm512_mask_storeu_epi16(&c[((first_row + row) * columns) + first_column],
                             first_lanes(columns - first_column),
                             reinterpret_cast<__m512i>(rounded));
  }
}

}  // namespace
// NOLINTEND(portability-simd-intrinsics)

void gemm_bf16(std::size_t inner, std::span<const Bfloat16> a, std::span<const Bfloat16> b,
               std::span<Bfloat16> c, std::span<Bf16Pair> scratch, int threads) {
  static const std::size_t cache_bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20);
  const std::size_t columns = b.size() / inner;
  const std::size_t down = blocks_for(a.size() / inner);
  const std::size_t across = blocks_for(columns);
  const std::size_t deep = blocks_for(inner);
  const std::size_t panel = deep * block_pairs;
  Bf16Pair* const packed_a = scratch.data();
  Bf16Pair* const packed_b = packed_a + (down * panel);
  const std::size_t most_cached = cache_bytes / 2 / (panel * sizeof(Bf16Pair));
  const std::size_t cached =
      std::max<std::size_t>(std::min(most_cached, down * across / threads), 1);
  const std::size_t groups = (across + cached - 1) / cached;

#pragma omp parallel num_threads(threads) if (down * across * deep > 8)
  {
#pragma omp for nowait
    for (std::size_t k = 0; k < down; ++k) pack_rows({a, inner}, k, packed_a + (k * panel));
#pragma omp for
    for (std::size_t k = 0; k < deep; ++k)
      pack_columns({b, columns}, k, panel, packed_b + (k * block_pairs));

    std::optional<bf16_units::Tiles> tiles;
    if (bf16_units::in_use() == bf16_units::Kind::amx) tiles.emplace();
    const auto square = tiles ? square_on_amx : square_on_avx512;
    alignas(64) Sums sums;
#pragma omp for schedule(guided) nowait
    for (std::size_t task = 0; task < groups * down; ++task) {
      const std::size_t row = task % down;
      const std::size_t group = task / down;
      for (std::size_t k = group * across / groups; k < (group + 1) * across / groups; ++k) {
        square(packed_a + (row * panel), packed_b + (k * panel), deep, sums);
        store_square(sums, c, columns, row * side, k * side);
      }
    }
  }
}

#else

void gemm_bf16(std::size_t, std::span<const Bfloat16>, std::span<const Bfloat16>,
               std::span<Bfloat16>, std::span<Bf16Pair>, int) {}

#endif

}  // namespace gpubench::cpu
