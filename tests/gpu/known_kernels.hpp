#pragma once

#include <cstdint>

#include "gpubench/workload.hpp"

namespace gpubench::testing {

/// The toy workload, with a kernel that takes this long by the GPU's own clock.
Workload spinning_workload(std::uint64_t nanoseconds);

/// The toy workload, with a kernel that writes through a null pointer at 100 elements.
Workload crashing_workload();

/// Keeps the structs whose number is a multiple of ten.
Workload filtering_workload();

/// Works in place, with a kernel that takes this long only on values that it has not yet seen.
Workload consuming_workload(std::uint64_t nanoseconds);

}  // namespace gpubench::testing
