#include "src/measure/sampler.hpp"

#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

/// Samples calls that take `seconds(index)` on a clock that costs `clock_cost` to read.
struct Sampled {
  Measurement measured;
  double elapsed = 0;
};

Sampled sampled(const std::function<double(std::size_t)>& seconds, Sampling sampling = {},
                double time_limit = 30, double clock_cost = 0) {
  sampling.time_limit = time_limit;
  double now = 0;
  std::size_t calls = 0;
  const Clock clock = [&] { return now += clock_cost; };
  const Call work = [&] { now += seconds(calls++); };
  const Measurement measured = sample(host_probe(clock, work), sampling, clock);
  return {measured, now};
}

double noisy(std::size_t index) { return Random(1, index).between(1e-3, 5e-3); }

TEST(Sampler, StopsEarlyOnceTheMedianIsKnown) {
  const auto [measured, elapsed] = sampled([](std::size_t) { return 1e-3; });
  EXPECT_TRUE(measured.converged);
  EXPECT_LT(elapsed, 0.02);
}

TEST(Sampler, GivesUpOnNoiseAndSaysSo) {
  const auto [measured, elapsed] = sampled(noisy);
  EXPECT_FALSE(measured.converged);
  EXPECT_NEAR(elapsed, 0.04, 0.01);
  EXPECT_LT(measured.time.low, 3e-3);
  EXPECT_GT(measured.time.high, 3e-3);
}

TEST(Sampler, NeverCountsTheWarmUp) {
  EXPECT_NEAR(sampled([](std::size_t call) { return call == 0 ? 1 : 1e-2; }).measured.time.high,
              1e-2, 1e-12);
}

TEST(Sampler, BatchesTinyCallsSoThatTheClockDoesNotShow) {
  const auto slow_start = [](std::size_t call) { return call == 0 ? 1e-3 : 2e-9; };
  EXPECT_NEAR(sampled(slow_start, {}, 30, 30e-9).measured.time.median, 2e-9, 2e-12);
}

TEST(Sampler, KeepsToTheTimeLimit) {
  EXPECT_LE(sampled(noisy, {.min_time = 100}, 0.5).elapsed, 0.505);
  EXPECT_EQ(sampled([](std::size_t) { return 1.0; }, {}, 0.5).measured.samples, fewest_samples);
}

TEST(Sampler, FollowsTheMinimumTimeAndTheCount) {
  EXPECT_GE(sampled([](std::size_t) { return 1e-3; }, {.min_time = 2}).elapsed, 2);
  EXPECT_EQ(sampled(noisy, {.exact_samples = 123}).measured.samples, 123);
}

}  // namespace
}  // namespace gpubench::testing
