#include <numeric>

#include "src/analysis/crossover.hpp"
#include "src/analysis/limits.hpp"
#include "src/analysis/statistics.hpp"
#include "src/report/sentences.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

Crossover against_flat(const Curve& challenger) {
  Crossover found =
      find_crossover({{10, 1}, {100, 1}, {1000, 1}, {10000, 1}}, challenger).value_or(Crossover{});
  found.challenger = "gpu-pinned";
  return found;
}

TEST(Crossover, InterpolatesOnLogAxes) {
  const Crossover found = against_flat({{10, 9}, {100, 2}, {1000, 0.5}, {10000, 0.25}});
  const Crossing crossing = found.crossing.value_or(Crossing{});
  EXPECT_EQ(found.verdict, Verdict::crosses);
  EXPECT_NEAR(crossing.size, 316.228, 1e-3);
  EXPECT_EQ(crossing.low, 100);
  EXPECT_EQ(crossing.high, 1000);
  EXPECT_EQ(
      sentence_for(found, {}),
      "With pinned copies, the GPU beats the CPU from about 320 elements: 4.0x faster at 1e4.");
}

TEST(Crossover, NamesHowTheDataMove) {
  Crossover found = against_flat({{10, 2}});
  found.challenger = "gpu-mapped";
  EXPECT_EQ(sentence_for(found, {}),
            "With mapped memory, the GPU loses to the CPU: 2.0x slower at 10.");
  found.challenger = "gpu-overlap";
  EXPECT_EQ(sentence_for(found, {}),
            "With overlapped copies, the GPU loses to the CPU: 2.0x slower at 10.");
}

TEST(Crossover, IsTheLastOfSeveral) {
  EXPECT_EQ(against_flat({{10, 2}, {100, 0.5}, {1000, 2}, {10000, 0.5}})
                .crossing.value_or(Crossing{})
                .low,
            1000);
}

TEST(Crossover, OtherVerdicts) {
  EXPECT_EQ(against_flat({{10, 0.5}, {100, 0.5}}).verdict, Verdict::always);
  EXPECT_EQ(against_flat({{10, 2}, {100, 1}}).verdict, Verdict::never);
  const Crossover fading = against_flat({{10, 2}, {100, 0.5}, {1000, 3}});
  EXPECT_EQ(fading.verdict, Verdict::unclear);
  EXPECT_THAT(sentence_for(fading, {}), HasSubstr("2.0x faster at 100, but 3.0x slower at 1e3"));
}

TEST(Crossover, ComparesOnlySizesThatBothHave) {
  EXPECT_EQ(against_flat({{10, 2}, {1'000'000, 0.1}}).verdict, Verdict::never);
  EXPECT_FALSE(find_crossover({{10, 1}}, {{20, 1}}));
}

TEST(Crossover, TheGpuRacesTheFastestCpuVariantAtEachSize) {
  Results results;
  const auto add = [&](const char* variant, std::size_t size, double time,
                       Timer timer = Timer::total) {
    const Target target = timer == Timer::total ? Target::cpu : Target::gpu;
    results.rows.push_back(
        {.id = {{{}, variant, target, size}, timer}, .repetitions = {{.time = {time}}}});
  };
  add("serial", 10, 1);
  add("openmp", 10, 9);
  add("cuda", 10, 2, Timer::resident);
  add("serial", 100, 9);
  add("openmp", 100, 1);
  add("cuda", 100, 2, Timer::resident);
  const auto found = crossovers_of(series_in(results).at(0));
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].verdict, Verdict::crosses);
  EXPECT_EQ(found[1].challenger, "gpu-resident");
  EXPECT_EQ(found[1].verdict, Verdict::never);
}

TEST(Median, IntervalHasTheTextbookRanks) {
  for (const auto& [count, low] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}, {5000, 2431}}) {
    std::vector<double> ranks(count);
    std::iota(ranks.rbegin(), ranks.rend(), 1);
    const Estimate estimate = estimate_median(ranks);
    EXPECT_EQ(estimate.median, (count + 1) / 2.0);
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, count + 1 - low);
  }
}

Limit limit_of(const char* variant, Timer timer, std::optional<Transfer> transfer, Cost cost,
               const Ceilings& ceilings) {
  const Target target = variant == std::string("cuda") ? Target::gpu : Target::cpu;
  const RowId row{{{.dtype = DType::f64}, variant, target, 1}, timer, transfer};
  return binding_limit(row, {cost, cost.bytes / 2, cost.bytes / 2}, ceilings)
      .value_or(Limit{"unknown", 0});
}

TEST(Limits, TheSlowestCeilingBinds) {
  using enum Ceiling;
  Ceilings ceilings{{queued_kernel, 1},
                    {launch, 2},
                    {gpu_copy, 100},
                    {gpu_f64, 10},
                    {upload_pinned, 5},
                    {download_pinned, 5},
                    {both_ways, 8},
                    {upload_latency_pinned, 1},
                    {download_latency_pinned, 1},
                    {host_update_one, 4}};
  const auto is = [](const Limit& limit, const char* name, double seconds) {
    return limit.name == name && limit.seconds == seconds;
  };
  EXPECT_TRUE(is(limit_of("cuda", Timer::compute, {}, {10, 1}, ceilings), "latency", 1));
  EXPECT_TRUE(is(limit_of("cuda", Timer::compute, {}, {1000, 1}, ceilings), "memory", 10));
  EXPECT_TRUE(
      is(limit_of("cuda", Timer::compute, {}, {1000, 400, true}, ceilings), "arithmetic", 40));
  EXPECT_TRUE(
      is(limit_of("cuda", Timer::total, Transfer::pinned, {1000, 1}, ceilings), "transfer", 200));
  EXPECT_TRUE(
      is(limit_of("cuda", Timer::total, Transfer::overlap, {1000, 1}, ceilings), "transfer", 125));
  EXPECT_TRUE(is(limit_of("serial", Timer::total, {}, {1000, 0}, ceilings), "memory", 250));
  EXPECT_TRUE(is(limit_of("openmp", Timer::total, {}, {1000, 0}, ceilings), "unknown", 0));
  ceilings[gpu_f64_tensor] = 20;
  EXPECT_TRUE(
      is(limit_of("cuda", Timer::compute, {}, {1000, 400, true}, ceilings), "arithmetic", 20));
  EXPECT_TRUE(
      is(limit_of("cuda", Timer::compute, {}, {1000, 400, false}, ceilings), "arithmetic", 40));
}

TEST(Ceilings, TheTableIsInTheOrderOfTheEnum) {
  for (const CeilingInfo& info : all_ceilings) EXPECT_EQ(info_of(info.id).key, info.key);
}

}  // namespace
}  // namespace gpubench::testing
