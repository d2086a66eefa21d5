#include <complex>

#include "benchmarks/inputs.hpp"
#include "libraries/cufft.hpp"
#include "libraries/fftw.hpp"
#include "reference/spectrum.hpp"

namespace gpubench {
namespace {

template <class T>
void declare(Problem& problem) {
  using Complex = std::complex<T>;
  const std::size_t size = problem.size();
  const auto signal = problem.input<Complex>("signal", size, [](std::uint64_t seed, std::size_t k) {
    return Complex(within_one({seed, 2 * k}), within_one({seed, (2 * k) + 1}));
  });
  const auto spectrum = problem.output<Complex>("spectrum", size);
  const auto n = static_cast<double>(size);
  problem.cost({.bytes = 2 * n * sizeof(Complex), .flops = 5 * n * std::log2(n)});
  problem.is_jagged();

  problem.validate([=](const Arrays& inputs) {
    const auto parts = view_as<const T>(inputs.bytes(signal.index));
    reference::require_no_overflow<T>(
        reference::largest_magnitude(parts, "the real and imaginary parts") * 2 * n);
  });
  problem.reference(
      {.method = "two chirp-weighted sums of the whole spectrum match their closed forms",
       .prepare = [=](const Arrays& inputs) -> Check {
         const reference::SpectrumCheck<T> check(inputs[signal]);
         return [=](const Arrays& results) { return check(results[spectrum]); };
       }});

  problem.cpu<libraries::fftw>([=, rigour = problem.param<std::string>("planner")](
                                   auto& context) -> Call {
    const auto spare = context.template scratch<Complex>(size);  // for the planner to overwrite
    const auto plan = context.plan([&](double seconds) {
      return libraries::FftwPlan(spare, context[spectrum], context.threads(), {rigour, seconds});
    });
    return [plan, in = context[signal].data(), out = context[spectrum].data()] { plan(in, out); };
  });
  problem.with_scratch([=](int threads) {
    return (size + libraries::fftw_plan_elements(size, threads)) * sizeof(Complex);
  });
  problem.cuda<libraries::cufft>("cuda", Waits::never, [=](auto& context) -> Call {
    const auto plan = context.plan(
        [&](double) { return libraries::CufftPlan<Complex, Complex>(size, 1, context); });
    return [plan, in = context[signal].data(), out = context[spectrum].data()] { plan(in, out); };
  });
}

const Registration registration({
    .name = "fft",
    .summary = "the 1-D complex Fourier transform, as numpy.fft.fft",
    .size_means = "complex elements",
    .default_sizes = "2^4..2^16:x4,2^20",  // few, as FFTW takes seconds to plan each large one
    .params = {libraries::fftw_planner_param()},
    .types = {for_type<double>(declare<double>), for_type<float>(declare<float>)},
});

}  // namespace
}  // namespace gpubench
