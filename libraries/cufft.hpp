#pragma once

#include <complex>
#include <cstddef>
#include <memory>

#include "gpubench/context.hpp"
#include "gpubench/library.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_cufft();

inline constexpr Library cufft{
    .name = "cufft",
    .install = "the CUDA Toolkit's cuFFT (libcufft-dev), or a wheel's extra [cuda]",
    .is_built = !found::cufft.empty(),
    .load = found::cufft.empty() ? nullptr : load_cufft};

/// Queues transforms like FftwPlan's, of `count` device arrays that lie end to end.
template <class In, class Out>
class CufftPlan {
 public:
  CufftPlan(std::size_t length, std::size_t count, Context& context);

  void operator()(const In* in, Out* out) const;

 private:
  std::shared_ptr<int> plan_;
};

}  // namespace gpubench::libraries
