// Apart from device.hpp, which takes nvcc seconds to read.
#pragma once

#include <cstdint>

namespace gpubench {

enum class Arithmetic : std::uint8_t { f32, f64, f64_tensor, i32, i64, tf32, f16, bf16 };

}  // namespace gpubench
