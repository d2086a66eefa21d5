// Between f32 and the 16-bit floats, for a library that has only f32.
#pragma once

#include <span>

namespace gpubench::cpu {

/// Uses as many threads as OpenMP gives it, if the array is long.
template <class From, class To>
void convert(std::span<const From> from, std::span<To> to);

}  // namespace gpubench::cpu
