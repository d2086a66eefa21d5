#include "src/io/numbers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>

namespace gpubench {
namespace {

/// `units` rise in steps of 1000 from the unit of `value`.
std::string with_unit(double value, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  const int decimals = static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string format_time(double seconds) {
  constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
  if (seconds > 0 && seconds < 0.9995e-9) return fmt::format("{:#.3g} ns", seconds * 1e9);
  return with_unit(seconds * 1e9, units);
}

std::string format_bytes(double bytes) {
  constexpr std::array<std::string_view, 6> units{"kB", "MB", "GB", "TB", "PB", "EB"};
  return bytes < 999.5 ? fmt::format("{:.0f} B", bytes) : with_unit(bytes / 1000, units);
}

std::string format_flops(double flops) {
  constexpr std::array<std::string_view, 4> units{"MFLOP", "GFLOP", "TFLOP", "PFLOP"};
  return with_unit(flops / 1e6, units);
}

std::string format_operations(double operations) {
  constexpr std::array<std::string_view, 4> units{"Mop", "Gop", "Top", "Pop"};
  return with_unit(operations / 1e6, units);
}

std::string format_size(std::size_t size) {
  std::size_t digits = size;
  int zeros = 0;
  for (; digits >= 10 && digits % 10 == 0; ++zeros) digits /= 10;
  if (zeros >= 3 && digits < 10) return fmt::format("{}e{}", digits, zeros);
  if (size >= 1024 && std::has_single_bit(size)) return fmt::format("2^{}", std::countr_zero(size));
  return fmt::to_string(size);
}

double rough_size(double size) {
  const double step = std::pow(10, std::max(std::floor(std::log10(size)) - 1, 0.0));
  return std::round(size / step) * step;
}

std::string format_rough_size(double size) {
  const double rounded = rough_size(size);
  if (rounded < 1e4) return fmt::format("{:.0f}", rounded);
  const double exponent = std::floor(std::log10(rounded));
  return fmt::format("{:.1f}e{:.0f}", rounded / std::pow(10, exponent), exponent);
}

std::string format_shape(std::span<const std::size_t> shape) {
  return fmt::format("{}", fmt::join(shape, "x"));
}

std::string format_ratio(double ratio) {
  if (ratio < 0.0995) return fmt::format("{:.2g}x", ratio);
  const int decimals = static_cast<int>(ratio < 9.95) + static_cast<int>(ratio < 1.095);
  return fmt::format("{:.{}f}x", ratio, decimals);
}

}  // namespace gpubench
