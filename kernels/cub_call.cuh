#pragma once

#include <algorithm>
#include <cstddef>

#include "gpubench/context.hpp"
#include "gpubench/cuda_check.hpp"

namespace gpubench::kernels {

/// `algorithm(scratch, bytes)` follows CUB's custom: with no scratch, it only sets `bytes`.
template <class Algorithm>
Call cub_call(Context& context, Algorithm algorithm) {
  std::size_t bytes = 0;
  cuda_check(algorithm(nullptr, bytes), "sizing CUB's scratch");
  return [=, scratch = context.scratch<std::byte>(std::max<std::size_t>(bytes, 1))] {
    std::size_t size = scratch.size();
    cuda_check(algorithm(scratch.data(), size), "running CUB");
  };
}

}  // namespace gpubench::kernels
