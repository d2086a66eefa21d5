// C = A B in bf16, summed in f32, on AMX or AVX-512. Matrices are in C order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpubench/half.hpp"
#include "gpubench/library.hpp"

namespace gpubench::cpu {

/// Whether this CPU can run gemm_bf16().
bool has_bf16_units();

LibraryReport describe_bf16_units();

inline constexpr Library own_bf16{.name = "bf16", .is_built = true, .load = describe_bf16_units};

/// Two values that are neighbours along the sum.
using Bf16Pair = std::uint32_t;

std::size_t gemm_bf16_scratch_size(std::size_t rows, std::size_t inner, std::size_t columns);

/// A has `inner` columns.
void gemm_bf16(std::size_t inner, std::span<const Bfloat16> a, std::span<const Bfloat16> b,
               std::span<Bfloat16> c, std::span<Bf16Pair> scratch, int threads);

}  // namespace gpubench::cpu
