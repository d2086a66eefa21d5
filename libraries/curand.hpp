// cuRAND's device functions are compiled into kernels/random.cu, so there is nothing to load.
#pragma once

#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_curand();

inline constexpr Library curand{.name = "curand",
                                .install = "the CUDA Toolkit's cuRAND (libcurand-dev)",
                                .is_built = !found::curand.empty(),
                                .load = found::curand.empty() ? nullptr : load_curand};

}  // namespace gpubench::libraries
