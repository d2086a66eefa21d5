// The CPU's instructions for products in bf16, for gemm and for the harness that measures their
// peak.
#pragma once

#include <array>
#include <cstdint>

#include "gpubench/simd.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace gpubench::bf16_units {

enum class Kind : std::uint8_t { none, avx512, amx };

#if defined(__x86_64__)

/// Linux lets a process use AMX only once it has asked, as the tiles enlarge each signal's frame.
inline Kind in_use() {
  static const Kind supported = [] {
    constexpr int request_permission = 0x1023;
    constexpr int tile_data = 18;
    constexpr unsigned amx_bf16 = 1U << 22;
    std::array<unsigned, 4> words{};
    auto& [a, b, c, d] = words;
    if (!__builtin_cpu_supports("avx512bf16")) return Kind::none;
    const bool has_amx = __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (d & amx_bf16) != 0;
    return has_amx && syscall(SYS_arch_prctl, request_permission, tile_data) == 0 ? Kind::amx
                                                                                  : Kind::avx512;
  }();
  return active_simd() == Simd::avx512 ? supported : Kind::none;
}

/// While it lives, this thread has eight tiles of 16 rows of 64 bytes.
class Tiles {
 public:
  Tiles() {
    struct Shapes {
      std::array<std::uint8_t, 16> palette{1};
      std::array<std::uint16_t, 16> row_bytes{64, 64, 64, 64, 64, 64, 64, 64};
      std::array<std::uint8_t, 16> rows{16, 16, 16, 16, 16, 16, 16, 16};
    };
    alignas(64) static constexpr Shapes shapes{};
    asm volatile("ldtilecfg %0" : : "m"(shapes));
  }
  Tiles(const Tiles&) = delete;
  Tiles& operator=(const Tiles&) = delete;
  ~Tiles() { asm volatile("tilerelease"); }

  static constexpr double flops = 2.0 * 32 * 32 * 32;

  /// Tiles 0 to 3 are the quarters of a sum. It gains tiles 4 and 5 times tiles 6 and 7.
  static void multiply_add() {
    asm volatile(
        "tdpbf16ps %tmm6, %tmm4, %tmm0\n tdpbf16ps %tmm7, %tmm4, %tmm1\n"
        "tdpbf16ps %tmm6, %tmm5, %tmm2\n tdpbf16ps %tmm7, %tmm5, %tmm3");
  }
};

using Vector = SimdOf<float, 64>::Vector;

/// Each lane of `a` and `b` holds two values, whose two products are added to that of `sums`.
GPUBENCH_TARGET("avx512f")
inline void multiply_add(Vector& sums, const Vector& a, const Vector& b) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
}

#else

inline Kind in_use() { return Kind::none; }

#endif

}  // namespace gpubench::bf16_units
