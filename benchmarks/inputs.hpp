// Generated data, sizes and parameters that several workloads have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "gpubench/gpubench.hpp"

namespace gpubench {

inline double within_one(Random random) { return random.between(-1, 1); }

/// Of the square matrix with about `size` elements.
inline std::size_t order_for(std::size_t size) {
  return static_cast<std::size_t>(std::llround(std::sqrt(static_cast<double>(size))));
}

/// How many parts of `each` elements come nearest to `size`. At least one.
inline std::size_t count_for(std::size_t size, std::size_t each) {
  return std::max<std::size_t>((size + (each / 2)) / each, 1);
}

/// Why an interface of 32-bit integers cannot take this many elements; empty if it can.
inline std::string beyond_32_bits(std::size_t count, const std::string& library) {
  if (count <= std::numeric_limits<int>::max()) return "";
  return library + "'s 32-bit interface takes at most 2^31 - 1 elements; choose smaller --sizes";
}

/// The number of columns of the matrix that is the input at that place.
inline Param columns_param(std::string name, std::string help, std::size_t input) {
  return {.name = std::move(name),
          .help = std::move(help),
          .default_value = 0,
          .least = 0,
          .greatest = std::numeric_limits<int>::max(),
          .describes_input = input,
          .is_input_columns = true,
          .is_optional = true};
}

inline Param columns_param() {
  return columns_param("columns", "of the matrix, or 0 for a square", 0);
}

struct Extents {
  std::size_t rows;
  std::size_t columns;
};

/// Of the main input, with about `size` elements.
inline Extents matrix_for(const Problem& problem) {
  const auto columns = static_cast<std::size_t>(problem.param_or<std::int64_t>("columns", 0));
  if (columns == 0) return {order_for(problem.size()), order_for(problem.size())};
  return {count_for(problem.size(), columns), columns};
}

inline Param taps_param() {
  return {.name = "taps",
          .help = "length of the second input",
          .default_value = 256,
          .describes_input = 1,
          .is_input_length = true};
}

inline Param image_dist_param() {
  return {.name = "dist",
          .help = "spread of the generated whole numbers 0 to 255",
          .default_value = "uniform",
          .choices = {"uniform", "normal", "constant"},
          .describes_input = 0};
}

inline auto pixels_for(const Problem& problem) {
  const auto& dist = problem.param<std::string>("dist");
  return [uniform = dist == "uniform", normal = dist == "normal"](Random random) -> int {
    if (uniform) return static_cast<int>(random.below(256));
    return normal ? static_cast<int>(std::clamp(128 + (32 * random.normal()), 0.0, 255.0)) : 128;
  };
}

}  // namespace gpubench
