#include "src/findings/warnings.hpp"
#include "src/measure/sampler.hpp"
#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

using Timers = FakeBench;

constexpr double exactly = 1e-12;
constexpr double launch_cost = FakeDevice::launch_cost;

TEST_F(Timers, EachSpansItsOwnPhase) {
  constexpr double work = 3e-4;
  constexpr double pinned = 8e5 / FakeDevice::pinned_rate;
  constexpr double pageable = 8e5 / FakeDevice::pageable_rate;
  selection.sizes = {100'000};
  on_gpu(kernel(work));
  const Results results = go();
  const auto time = [&](const std::string& timer) {
    return measured(results, "toy/f64/cuda/100000/" + timer).time.median;
  };

  EXPECT_NEAR(time("compute"), work, exactly);
  EXPECT_NEAR(time("resident"), launch_cost + work, exactly);
  EXPECT_NEAR(time("h2d/transfer:pinned"), pinned, exactly);
  EXPECT_NEAR(time("d2h/transfer:pinned"), pinned, exactly);
  EXPECT_NEAR(time("total/transfer:pinned"), launch_cost + pinned + work + pinned, exactly);
  EXPECT_NEAR(time("h2d/transfer:pageable"), pageable, launch_cost);
  EXPECT_NEAR(time("total/transfer:pageable"), launch_cost + pageable + work + pageable, exactly);
}

TEST_F(Timers, ComputeLeavesOutALaunchCostLongerThanTheKernel) {
  on_gpu(kernel(1e-6));
  const Results results = go();
  const auto compute = measured(results, "toy/f64/cuda/1000/compute");
  EXPECT_NEAR(compute.time.median, 1e-6, exactly);
  EXPECT_EQ(compute.stream_held, true);
}

TEST_F(Timers, AHoldThatTimesOutFallsBackAndSaysSo) {
  on_gpu([&](auto in, auto out) {
    kernel(1e-3)(in, out);
    gpu.synchronize();
  });
  const Results results = go();
  const auto compute = measured(results, "toy/f64/cuda/1000/compute");
  EXPECT_NEAR(compute.time.median, launch_cost + 1e-3, exactly);
  EXPECT_EQ(compute.stream_held, false);
}

TEST_F(Timers, TheStreamIsHeldOnlyForVariantsThatAllowIt) {
  on_gpu(kernel(1e-3), Waits::maybe);
  EXPECT_EQ(measured(go(), "toy/f64/cuda/1000/compute").stream_held, false);
}

TEST_F(Timers, AHeldStreamGetsNoMoreLaunchesThanItsQueueTakes) {
  on_gpu(kernel(1e-7));
  declarations.emplace_back([](Problem& problem, Toy) { problem.with_launches(problem.size()); });
  selection.sizes = {100, 1000};
  const Results results = go();
  const auto few = measured(results, "toy/f64/cuda/100/compute");
  EXPECT_EQ(few.stream_held, true);
  EXPECT_EQ(few.batch, 5);
  EXPECT_EQ(measured(results, "toy/f64/cuda/1000/compute").stream_held, false);
}

TEST_F(Timers, TheColdFirstCallIsShownApart) {
  bool is_cold = true;
  on_cpu("serial", [&](auto in, auto out) {
    if (std::exchange(is_cold, false)) gpu.spend(0.5);
    serial_work(1e-6)(in, out);
  });
  const Results results = go();
  EXPECT_NEAR(measured(results, "toy/f64/serial/1000/total").time.high, 1e-3, exactly);
  ASSERT_EQ(results.first_calls.size(), 1);
  EXPECT_NEAR(results.first_calls[0].call, 0.501, exactly);
}

TEST_F(Timers, ColdCacheEvictsBeforeEveryCallOutsideTheTimer) {
  selection.cache = Cache::cold;
  selection.row_filter = "compute";
  on_gpu(kernel(1e-6));
  const Results results = go();
  const auto compute = measured(results, "toy/f64/cuda/1000/compute/cache:cold");
  EXPECT_NEAR(compute.time.median, 1e-6, exactly);
  EXPECT_EQ(compute.batch, 1);
  EXPECT_GT(gpu.evictions(), compute.samples);
}

TEST_F(Timers, ADisturbedRowKeepsItsSamplesAndWarns) {
  environment.sampling.exact_samples = 20;
  gpu.faults().disturbances = {Disturbance::gpu_busy, Disturbance::gpu_too_hot};
  on_gpu(kernel(1e-3));
  const Results results = go();
  EXPECT_EQ(measured(results, "toy/f64/cuda/1000/compute").samples, 20);
  std::map<std::string, std::string> messages;
  for (const Warning& warning : warnings_in(results)) messages[warning.kind] = warning.message;
  EXPECT_THAT(messages["gpu-busy"], HasSubstr("8 of 8 rows"));
  EXPECT_THAT(messages["gpu-busy"], HasSubstr("--device"));
  EXPECT_THAT(messages["gpu-too-hot"], HasSubstr("cooling"));
}

TEST_F(Timers, OnlyCopiesFollowTheTensorCoresWhichLowerTheClock) {
  using enum Ceiling;
  std::vector<Ceiling> order;
  measure_gpu_ceilings({gpu_tf32, gpu_f16, gpu_bf16, gpu_i32, gpu_i64, gpu_read, upload_pinned},
                       environment, [&](Ceiling ceiling, double) { order.push_back(ceiling); });
  EXPECT_THAT(order,
              ElementsAre(gpu_i32, gpu_i64, gpu_read, gpu_tf32, gpu_f16, gpu_bf16, upload_pinned));
}

TEST_F(Timers, CeilingsAreTheDevicesOwnRates) {
  using enum Ceiling;
  Ceilings found;
  measure_gpu_ceilings({Ceiling::launch, queued_kernel, upload_pinned, download_pageable, both_ways,
                        gpu_copy, gpu_read, gpu_f32, gpu_f64, gpu_f64_tensor},
                       environment, [&](Ceiling ceiling, double value) { found[ceiling] = value; });
  const Ceilings expected{{Ceiling::launch, FakeDevice::launch_cost + FakeDevice::empty_kernel},
                          {queued_kernel, FakeDevice::empty_kernel},
                          {upload_pinned, FakeDevice::pinned_rate},
                          {download_pageable, FakeDevice::pageable_rate},
                          {both_ways, 2 * FakeDevice::pinned_rate},
                          {gpu_copy, FakeDevice::memory_rate},
                          {gpu_read, FakeDevice::memory_rate},
                          {gpu_f32, FakeDevice::f32_rate},
                          {gpu_f64, FakeDevice::f64_rate}};
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [ceiling, value] : expected) {
    EXPECT_NEAR(found.at(ceiling) / value, 1, 1e-3) << info_of(ceiling).key;
  }
}

}  // namespace
}  // namespace gpubench::testing
