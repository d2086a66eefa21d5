// Loads, stores and the few instructions that the compiler's vector types have no operator for.
// Vectors go by reference: by value, their calling convention depends on the instruction set.
#pragma once

#include <unistd.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gpubench/simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace gpubench::cpu {

template <class T, std::size_t Bytes>
using VectorOf = typename SimdOf<T, Bytes>::Vector;

/// An ordinary store first reads the line that it will overwrite. A streaming one does not, but
/// also leaves nothing in the cache.
enum class Stores : std::uint8_t { cached, streaming };

inline Stores stores_for(std::size_t footprint_bytes) {
  static const long reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
  const std::size_t cache_bytes = reported > 0 ? reported : 32 << 20;
  return footprint_bytes > cache_bytes ? Stores::streaming : Stores::cached;
}

#if defined(__x86_64__)

// NOLINTBEGIN(portability-simd-intrinsics, bugprone-macro-parentheses): it takes a type
#define GPUBENCH_WIDTH(bytes, features, Register, stream, multiply)                               \
  GPUBENCH_TARGET(features)                                                                       \
  inline void stream_to(void* to, const VectorOf<std::uint64_t, bytes>& from) {                   \
    stream(static_cast<Register*>(to), (Register)from);                                           \
  }                                                                                               \
  GPUBENCH_TARGET(features)                                                                       \
  inline void multiply_low_halves(VectorOf<std::uint64_t, bytes>& values, std::uint32_t factor) { \
    const auto factors = VectorOf<std::uint64_t, bytes>{} + factor;                               \
    values = (VectorOf<std::uint64_t, bytes>)multiply((Register)values, (Register)factors);       \
  }

#define GPUBENCH_MULTIPLY_512(a, b) \
  _mm512_maskz_mul_epu32(0xff, a, b)  // GCC 12 warns of the plain one
GPUBENCH_WIDTH(16, "sse2", __m128i, _mm_stream_si128, _mm_mul_epu32)
GPUBENCH_WIDTH(32, "avx2", __m256i, _mm256_stream_si256, _mm256_mul_epu32)
GPUBENCH_WIDTH(64, "avx512f", __m512i, _mm512_stream_si512, GPUBENCH_MULTIPLY_512)
#undef GPUBENCH_MULTIPLY_512
#undef GPUBENCH_WIDTH

inline void finish_streaming() { _mm_sfence(); }
// NOLINTEND(portability-simd-intrinsics, bugprone-macro-parentheses)

#else

template <class Vector>
void stream_to(void* to, const Vector& from) {
  std::memcpy(to, &from, sizeof(from));
}

template <class Vector>
void multiply_low_halves(Vector& values, std::uint32_t factor) {
  values = (values & 0xffffffff) * factor;
}

inline void finish_streaming() {}

#endif

template <class Vector>
GPUBENCH_INLINE inline void load(Vector& to, const void* from) {
  std::memcpy(&to, from, sizeof(to));
}

/// `to` is aligned to the vector. Follow the last store with finish().
template <class Vector>
GPUBENCH_INLINE inline void store(void* to, const Vector& from, Stores stores) {
  if (stores == Stores::streaming) {
    stream_to(to, reinterpret_cast<VectorOf<std::uint64_t, sizeof(Vector)>>(from));
  } else {
    std::memcpy(to, &from, sizeof(from));
  }
}

template <class Vector>
GPUBENCH_INLINE inline void vector_sqrt(Vector& values) {
  std::array<std::remove_reference_t<decltype(values[0])>, sizeof(values) / sizeof(values[0])>
      lanes;
  load(lanes, &values);
#pragma omp simd
  for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k] = std::sqrt(lanes[k]);
  load(values, lanes.data());
}

/// `Lane` counts through `first` and then `second`.
template <std::size_t... Lane, class Vector>
GPUBENCH_INLINE inline void pick_lanes(Vector& to, const Vector& first, const Vector& second) {
#if defined(__clang__)
  to = __builtin_shufflevector(first, second, Lane...);
#else
  to = __builtin_shuffle(first, second, decltype(first < second){Lane...});
#endif
}

inline void finish(Stores stores) {
  if (stores == Stores::streaming) finish_streaming();
}

}  // namespace gpubench::cpu
