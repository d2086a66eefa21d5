// Numbers as users type them. Each parser throws InputError, naming `what` and the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpubench {

/// Small enough that a count of 8-byte elements still has a size in bytes.
constexpr std::int64_t largest_count = std::int64_t{1} << 60;

/// A whole number, read exactly: 1000, 5e4, 1.5k, 2M, 4Gi or 2^20.
std::int64_t parse_whole(std::string_view text, std::string_view what, std::int64_t least,
                         std::int64_t greatest = largest_count);

/// A finite decimal number.
double parse_real(std::string_view text, std::string_view what);

/// A share of at least zero: 10% or 0.1. A bare number above 1 is refused, as it may lack its %.
double parse_share(std::string_view text, std::string_view what);

enum class Zero : std::uint8_t { refused, allowed };

/// Seconds: 2, 0.5s, 100ms or 20us.
double parse_seconds(std::string_view text, std::string_view what, Zero zero = Zero::refused);

/// A whole number as above, with an optional B: 512MB, 8GiB.
std::int64_t parse_bytes(std::string_view text, std::string_view what, Zero zero = Zero::refused);

constexpr std::size_t most_sizes = 1000;

/// The sizes that a --sizes value names, ascending, each once. Throws InputError, naming `flag`.
std::vector<std::size_t> parse_sizes(std::string_view spec, std::string_view flag = "--sizes");

// Numbers as users read them.

/// Three significant digits and a unit: "12.3 us".
std::string format_time(double seconds);

/// In powers of 1000: "400 MB".
std::string format_bytes(double bytes);

/// "32.7 TFLOP".
std::string format_flops(double flops);

/// The same for integers: "16.5 Top".
std::string format_operations(double operations);

/// Exact, and as --sizes takes it: "100", "1e6", "2^20", "705830".
std::string format_size(std::size_t size);

/// To two significant digits, or to a whole number if that is coarser.
double rough_size(double size);

/// Two significant digits, for an estimate: "730", "4.2e5".
std::string format_rough_size(double size);

/// "32x32".
std::string format_shape(std::span<const std::size_t> shape);

/// "2.5x", "130x".
std::string format_ratio(double ratio);

}  // namespace gpubench
