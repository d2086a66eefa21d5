// intensity starts from y = x, and repeats y = y * factor + x.
#pragma once

#include <type_traits>

namespace gpubench {

/// The type that T is computed in: integers are unsigned, so that they wrap.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

}  // namespace gpubench
