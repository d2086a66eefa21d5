#pragma once

#include <cstdint>

namespace gpubench {

/// Only `add` has a second input.
enum class Ufunc : std::uint8_t { exp, sin, sqrt, add };

}  // namespace gpubench
