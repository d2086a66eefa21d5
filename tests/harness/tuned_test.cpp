#include <omp.h>

#include <map>

#include "src/findings/crossover.hpp"
#include "src/render/json.hpp"
#include "src/render/report.hpp"
#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

/// Each thread costs 1 us to start, and an element 1 ns, so the best count is sqrt(size / 1000).
class Tuned : public FakeBench {
 protected:
  Tuned() {
    selection.row_filter = "total$|resident";
    environment.threads = 16;
    environment.max_time = 6;
    environment.sampling = {.warm_up = 0, .exact_samples = 6};
    on_cpu("serial", serial_work(1e-9));
    on_cpu("openmp", [this](auto in, auto out) {
      ++calls_on[omp_get_max_threads()];
      gpu.spend(seconds_for_team(omp_get_max_threads(), in.size()));
      twice(in, out);
    });
  }

  static Measurement tuned(const Results& results, std::size_t size) {
    return measured(results, "toy/f64/openmp-tuned/" + std::to_string(size) + "/total");
  }
  static int threads(const Results& results, std::size_t size) {
    return tuned(results, size).tuning.value_or(Tuning{0}).threads;
  }

  std::function<double(int, std::size_t)> seconds_for_team = [](int team, std::size_t size) {
    return (1e-6 * team) + (1e-9 * static_cast<double>(size) / team);
  };
  std::map<int, int> calls_on;
};

TEST_F(Tuned, TakesTheFastestCountAtEachSizeWhileOpenmpKeepsAll) {
  selection.sizes = {100, 16'000, 64'000, 1'000'000};
  const Results results = go();
  EXPECT_EQ(threads(results, 100), 1);
  EXPECT_EQ(threads(results, 16'000), 4);
  EXPECT_EQ(threads(results, 64'000), 8);
  EXPECT_EQ(threads(results, 1'000'000), 16);
  EXPECT_NEAR(tuned(results, 16'000).time.median, 8e-6, 1e-12);
  EXPECT_NEAR(measured(results, "toy/f64/openmp/16000/total").time.median, 17e-6, 1e-12);
  EXPECT_EQ(json_of(results)["benchmarks"][5]["threads_used"], 4);
  EXPECT_THAT(console_report(results, Detail::full), HasSubstr("4 threads from 16000"));
}

TEST_F(Tuned, IsWithinATenthOfEveryCountTriedByHand) {
  for (std::size_t size = 1000; size < 400'000; size += size / 2) selection.sizes.push_back(size);
  const Results results = go();
  for (const std::size_t size : selection.sizes) {
    for (int team = 1; team <= 16; ++team)
      EXPECT_LT(tuned(results, size).time.median, 1.1 * seconds_for_team(team, size)) << size;
  }
}

TEST_F(Tuned, ASearchThatWasMisledEndsWithAllThreads) {
  std::size_t calls_on_four = 0;
  seconds_for_team = [&](int team, std::size_t) {
    if (team == 4 && ++calls_on_four < 4) return 0.021;  // lucky while it is tried
    return team == 16 ? 0.03 : 0.045;
  };
  Config config = config_for(selection, environment);
  config.refining = Refining::confirm;
  const Results results = run({workload()}, config);
  EXPECT_GT(calls_on_four, 4);
  EXPECT_EQ(threads(results, 1000), 16);
  EXPECT_NEAR(tuned(results, 1000).time.median, 0.03, 1e-9);
}

TEST_F(Tuned, CodeThatIgnoresItsThreadsGetsOne) {
  seconds_for_team = [](int, std::size_t) { return 1e-5; };
  EXPECT_EQ(threads(go(), 1000), 1);
}

TEST_F(Tuned, LongCallsAreNotTriedOnFarTooFewThreads) {
  selection.row_filter = "openmp-tuned";
  seconds_for_team = [](int team, std::size_t) { return 0.1 / team; };
  EXPECT_EQ(threads(go(), 1000), 16);
  EXPECT_FALSE(calls_on.contains(1));
}

TEST_F(Tuned, ALargeTeamsAfterEffectDoesNotHideTheBestCount) {
  selection.row_filter = "openmp-tuned";
  double slow_until = 0;  // as when a hypervisor leaves two threads on one core
  seconds_for_team = [&](int team, std::size_t) {
    if (team > 10) slow_until = gpu.now() + 3e-3;
    return 1e-4 / team * (team > 10 ? 1.9 : 1) * (team <= 10 && gpu.now() < slow_until ? 1.6 : 1);
  };
  EXPECT_EQ(threads(go(), 1000), 10);
}

TEST_F(Tuned, ChoosingCountsTowardsMaxTime) {
  selection.row_filter = "openmp-tuned";
  seconds_for_team = [](int, std::size_t size) { return size < 1000 ? 1e-6 : 0.7; };
  const double start = gpu.now();
  EXPECT_EQ(go().rows.size(), 1);
  EXPECT_LT(gpu.now() - start, environment.max_time);
}

TEST_F(Tuned, LuckWhileChoosingIsNotReported) {
  selection.row_filter = "openmp-tuned";
  seconds_for_team = [this](int team, std::size_t) {
    return team == 12 && calls_on[team] == 1 ? 0.03 : 0.04;
  };
  const Results results = go();
  EXPECT_EQ(threads(results, 1000), 12);
  EXPECT_NEAR(tuned(results, 1000).time.low, 0.04, 1e-12);
}

TEST_F(Tuned, TheGpuMustBeatIt) {
  selection.sizes = {1000, 10'000, 100'000, 1'000'000};
  on_gpu(kernel(1.1e-5));  // 16 us a call, which 8 threads take for 64,000 and one for 16,000
  const Results results = go_in_full();
  const auto crossing = crossovers_of(series_in(results).at(0)).at(1).crossing.value_or(Crossing{});
  EXPECT_NEAR(crossing.size, 64'000, 3000);
}

TEST_F(Tuned, AWorkloadsOwnVariantOfThatNameStays) {
  on_cpu("openmp-tuned", serial_work(7e-9));
  const Measurement own = tuned(go(), 1000);
  EXPECT_NEAR(own.time.median, 7e-6, 1e-12);
  EXPECT_FALSE(own.tuning);
}

TEST(TunedWorkloads, AllVerify) {
  const Results results =
      run_sweep(registered_workloads(), {.sizes = {1, 5003}, .variants = {"openmp-tuned"}},
                quick_environment());
  EXPECT_THAT(skips_in(results, Status::failed), IsEmpty());
  EXPECT_GT(results.rows.size(), 16);
}

}  // namespace
}  // namespace gpubench::testing
