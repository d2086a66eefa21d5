#pragma once

#include <cstdint>
#include <span>

#include "gpubench/context.hpp"
#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_cusolver();

inline constexpr Library cusolver{
    .name = "cusolver",
    .install = "the CUDA Toolkit's cuSOLVER (libcusolver-dev), or a wheel's extra [cuda]",
    .is_built = !found::cusolver.empty(),
    .load = found::cusolver.empty() ? nullptr : load_cusolver};

/// A call that queues what Lapack::getrf does, on device arrays.
template <class T>
Call prepare_cusolver_getrf(std::size_t rows, std::span<T> a, std::span<std::int32_t> pivots,
                            Context& context);

}  // namespace gpubench::libraries
