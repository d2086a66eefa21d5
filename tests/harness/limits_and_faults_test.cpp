#include <algorithm>

#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

using Preflight = FakeBench;
using Faults = FakeBench;

TEST_F(Preflight, APointBeyondHostMemoryIsNeverStarted) {
  selection.sizes = {1000, std::size_t{1} << 60};
  environment.max_memory = 1e9;
  on_cpu("serial", serial_work(1e-7));
  const Results results = go();
  EXPECT_EQ(results.rows.size(), 1);
  EXPECT_THAT(
      skips_in(results, Status::skipped),
      ElementsAre(HasSubstr("needs 18.4 EB of host memory and 1.00 GB is allowed; --max-memory=")));
}

TEST_F(Preflight, PinnedCopiesAndScratchCountTowardsMemory) {
  environment.max_memory = 20'000;
  on_cpu("serial", serial_work(1e-7));
  on_gpu(kernel(1e-4));
  declarations.emplace_back([](Problem& problem, Toy) {
    problem.cpu("openmp", [](Context& context) -> Call {
      return [unused = context.scratch<double>(1000)] {};
    });
  });
  EXPECT_THAT(
      skips_in(go(), Status::skipped),
      ElementsAre(HasSubstr("cuda/1000: needs 32.0 kB"), HasSubstr("openmp/1000: needs 24.0 kB")));
}

TEST_F(Preflight, APointBeyondGpuMemoryStillRunsOnTheCpu) {
  gpu.faults().free_memory = 1000;
  on_cpu("serial", serial_work(1e-7));
  on_gpu(kernel(1e-4));
  const Results results = go();
  EXPECT_EQ(results.rows.size(), 1);
  EXPECT_THAT(skips_in(results, Status::skipped), ElementsAre(HasSubstr("16.0 kB of GPU memory")));
}

TEST_F(Preflight, ARefusedAllocationIsASkip) {
  gpu.faults().refuses_pinning = true;
  on_gpu(kernel(1e-4));
  EXPECT_THAT(skips_in(go(), Status::skipped), ElementsAre(HasSubstr("no pinned memory")));
}

TEST_F(Preflight, ASlowPointIsSkippedWithoutBeingRunAndTheFlagLiftsThat) {
  selection.sizes = {4'000'000};
  environment.max_time = 2;
  std::size_t largest_run = 0;
  on_cpu("serial", [&](auto in, auto out) {
    largest_run = std::max(largest_run, in.size());
    serial_work(1e-6)(in, out);
  });
  EXPECT_THAT(
      skips_in(go(), Status::skipped),
      ElementsAre(HasSubstr("24.0 s at 4.00 s a call, and 2.00 s is allowed; --max-time=3")));
  EXPECT_LT(largest_run, 100'000);

  environment.max_time = 36;
  const double start = gpu.now();
  EXPECT_EQ(go().rows.size(), 1);
  EXPECT_LE(gpu.now() - start, 36);
}

TEST_F(Preflight, RepetitionsShareTheTimeAllowed) {
  selection.sizes = {1'000'000};
  environment.max_time = 2;
  on_cpu("serial", serial_work(1e-7));
  EXPECT_EQ(go().rows.size(), 1);

  EXPECT_THAT(skips_in(go({.repetitions = 20}), Status::skipped),
              ElementsAre(HasSubstr("would take about 8.20 s")));
}

TEST_F(Preflight, OverheadAtSmallSizesIsNotScaledUp) {
  selection.sizes = {10, 1'000'000};
  environment.max_time = 1;
  on_cpu("serial", [&](auto in, auto out) {
    gpu.spend(1e-3);
    serial_work(1e-9)(in, out);
  });
  EXPECT_EQ(go().rows.size(), 2);
}

TEST_F(Faults, AnErrorFailsOnePointOnly) {
  selection.sizes = {10, 100, 1000};
  on_gpu([&](auto in, auto out) {
    if (in.size() == 100) throw DeviceError("bad launch");
    kernel(1e-4)(in, out);
  });
  const Results results = go();
  EXPECT_THAT(skips_in(results, Status::failed), ElementsAre("toy/f64/cuda/100: bad launch"));
  EXPECT_EQ(results.rows.size(), 16);
}

TEST_F(Faults, ALostGpuKeepsFinishedPointsAndTheCpuGoesOn) {
  selection.sizes = {10, 100, 1000};
  gpu.faults().watchdog = 2;
  on_cpu("serial", serial_work(1e-6));
  on_gpu([&](auto in, auto out) { kernel(in.size() == 10 ? 1e-4 : 3)(in, out); });
  const Results results = go();
  EXPECT_THAT(skips_in(results, Status::failed),
              ElementsAre(HasSubstr("cuda/100: CUDA error 702"),
                          HasSubstr("since the error in toy/f64/cuda/100")));
  EXPECT_EQ(results.rows.size(), 3 + 8);
}

TEST_F(Faults, AFailureInALaterRepetitionWithdrawsThePoint) {
  environment.sampling = {.warm_up = 0, .exact_samples = 1};
  int calls = 0;
  on_cpu("serial", serial_work(1e-6));
  on_cpu("openmp", [&](auto in, auto out) {
    if (++calls > 6) throw std::runtime_error("worn out");
    serial_work(1e-6)(in, out);
  });
  const Results results = go({.repetitions = 3});
  EXPECT_THAT(skips_in(results, Status::failed), ElementsAre(HasSubstr("worn out")));
  ASSERT_EQ(results.rows.size(), 1);
  EXPECT_EQ(results.rows[0].repetitions.size(), 3);
}

TEST_F(Faults, BoundedLaunchesEscapeTheWatchdog) {
  constexpr double piece = 2e-3;
  gpu.faults().watchdog = environment.max_launch_time;
  environment.max_time = 100;
  declarations.emplace_back([&](Problem& problem, Toy toy) {
    const auto prepare = [&, toy](Context& context) {
      return context.in_bounded_launches(1000, [&, in = context[toy.in], out = context[toy.out]](
                                                   std::size_t begin, std::size_t end) {
        kernel(piece * static_cast<double>(end - begin))(in.subspan(begin, end - begin),
                                                         out.subspan(begin));
      });
    };
    problem.variant({"cuda", Target::gpu, prepare});
  });
  const Results results = go();
  const auto compute = measured(results, "toy/f64/cuda/1000/compute");
  EXPECT_NEAR(compute.time.median, 2, 1e-4);
  const Launches launches = compute.launches.value_or(Launches{});
  EXPECT_GT(launches.longest, 0.07);
  EXPECT_LE(launches.longest, 0.1);
  EXPECT_NEAR(launches.longest * static_cast<double>(launches.count), 2, 0.1);
}

}  // namespace
}  // namespace gpubench::testing
