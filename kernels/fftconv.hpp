#pragma once

#include <span>

#include "common/fftconv_rules.hpp"
#include "gpubench/context.hpp"

namespace gpubench::kernels {

/// Plans, and returns a call that queues the full convolution of two device arrays through cuFFT.
template <class T>
Call prepare_fftconv(const fftconv_rules::Blocks& blocks, std::span<const T> a,
                     std::span<const T> b, std::span<T> out, Context& context);

}  // namespace gpubench::kernels
