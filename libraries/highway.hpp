#pragma once

#include <span>

#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_highway();

inline constexpr Library highway{.name = "highway",
                                 .install = "libhwy-dev, of Highway 1.0 or later",
                                 .is_built = !found::highway.empty(),
                                 .load = found::highway.empty() ? nullptr : load_highway};

/// Highway's vectorised quicksort, on the calling thread. The keys must be finite.
template <class T>
void vqsort(std::span<T> keys);

}  // namespace gpubench::libraries
