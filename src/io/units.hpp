// Numbers as users read them.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gpubench {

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
