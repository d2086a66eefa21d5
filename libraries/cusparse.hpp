#pragma once

#include <span>

#include "common/csr.hpp"
#include "gpubench/context.hpp"
#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_cusparse();

inline constexpr Library cusparse{
    .name = "cusparse",
    .install = "the CUDA Toolkit's cuSPARSE (libcusparse-dev), or a wheel's extra [cuda]",
    .is_built = !found::cusparse.empty(),
    .load = found::cusparse.empty() ? nullptr : load_cusparse};

/// A call that queues y = A x, on device arrays.
template <class T>
Call prepare_cusparse_spmv(const Csr<T>& a, std::span<const T> x, std::span<T> y, Context& context);

}  // namespace gpubench::libraries
