// Refusing a point before its memory is taken.
#pragma once

#include "src/measure/environment.hpp"
#include "src/plan/plan.hpp"

namespace gpubench {

/// Throws OutOfMemory.
void require_host_memory(double bytes, const Environment& environment);

/// Throws Unavailable if the variant refuses the case, and OutOfMemory if what its declaration
/// tells of does not fit on the host or the GPU. Loads no library.
void require_runnable(const Point& point, const Environment& environment);

}  // namespace gpubench
