// What is checked before a point takes its memory, or the GPU is timed.
#pragma once

#include "src/measure/environment.hpp"
#include "src/plan/plan.hpp"

namespace gpubench {

/// Throws OutOfMemory.
void require_host_memory(double bytes, const Environment& environment);

/// What its declaration tells of. A GPU that shares the host's memory takes its arrays from there.
double host_bytes_needed(const Point& point, const Environment& environment);

/// CUDA counts the page cache as taken, so a GPU that shares the host's memory goes by the host.
double free_gpu_memory(const Environment& environment);

/// Gives an idling GPU work until its clocks and link are up, or for a second. Returns their state.
GpuState wake_gpu(const Environment& environment);

/// Throws Unavailable if the variant refuses the case, and OutOfMemory if what its declaration
/// tells of does not fit on the host or the GPU. Loads no library.
void require_runnable(const Point& point, const Environment& environment);

}  // namespace gpubench
