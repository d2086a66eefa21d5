#pragma once

#include <type_traits>

namespace gpubench::scan_rules {

/// The type to add in. Integers wrap, which only unsigned ones may.
template <class T>
using Sum = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                        std::type_identity<T>>::type;

}  // namespace gpubench::scan_rules
