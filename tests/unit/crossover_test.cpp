#include "src/report/sections.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

/// Each measured in turns in that many `passes`, or else by the sweep; both allow 10% for drift.
Crossover with_speedups(const std::map<std::size_t, double>& ratios, std::size_t pairing = 2,
                        std::size_t passes = 1, const Crossover* without_copies = nullptr) {
  Speedups speedups;
  for (const auto& [size, ratio] : ratios)
    speedups[size] = {speedup_of({ratio, ratio, ratio}, {1, 1, 1}).speedup, passes};
  return find_crossover(speedups, all_pairings().at(pairing), without_copies);
}

Crossover swept(const std::map<std::size_t, double>& ratios) { return with_speedups(ratios, 2, 0); }

std::string said(const Crossover& crossover) { return sentence_for(crossover, {}, {}); }
Crossing crossing_of(const Crossover& crossover) { return crossover.crossing.value_or(Crossing{}); }

TEST(Crossover, InterpolatesOnLogAxes) {
  const Crossover found = with_speedups({{10, 0.1}, {100, 0.5}, {1000, 2}, {10000, 4}});
  EXPECT_EQ(found.verdict, Verdict::crosses);
  EXPECT_NEAR(crossing_of(found).size, 316.228, 1e-3);
  EXPECT_EQ(said(found),
            "With pinned copies, the GPU beats the CPU from about 320 elements (100 to 1000): 4.0x "
            "faster at 1e4.");
}

TEST(Crossover, SizesThatMayWinButAreTooNoisyToTellDoNotPullItDown) {
  Speedups speedups;
  for (const std::size_t size : {10, 100, 1000}) speedups[size] = {{1.2, 0.9, 1.6}, 3};
  for (const std::size_t size : {4000, 100'000}) speedups[size] = {{3, 2.5, 3.5}, 3};
  const Crossing found = crossing_of(find_crossover(speedups, all_pairings()[0]));
  EXPECT_NEAR(found.size, 2000, 1e-6);
  EXPECT_EQ(found.low, 10);
}

TEST(Crossover, TheBestSpeedUpLeavesOutALonePeakThatOnlyTheSweepSaw) {
  const auto best = [](const std::map<std::size_t, double>& speedups) {
    return best_speedup(swept(speedups).speedups);
  };
  EXPECT_EQ(best({{10, 16}, {100, 400}, {1000, 100}}), 100);
  EXPECT_EQ(best({{10, 2}, {100, 32}, {1000, 20}}), 32);
  EXPECT_EQ(best({{10, 2}, {100, 3}, {1000, 40}}), 40);
  EXPECT_EQ(best({{10, 0.5}, {100, 3}, {1000, 0.5}}), 3);
  EXPECT_EQ(best({{10, 0.5}}), 0.5);
  EXPECT_EQ(best_speedup(with_speedups({{10, 16}, {100, 400}, {1000, 100}}).speedups), 400);
}

TEST(Crossover, NamesHowTheDataMove) {
  EXPECT_EQ(said(with_speedups({{10, 0.5}}, 4)),
            "With staged copies, the GPU loses to the CPU: 2.0x slower at 10.");
  EXPECT_EQ(said(with_speedups({{10, 0.5}}, 5)),
            "With overlapped copies, the GPU loses to the CPU: 2.0x slower at 10.");
  EXPECT_EQ(said(with_speedups({{10, 2}}, 6)),
            "With mapped memory, the GPU beats the CPU: 2.0x faster at 10.");
}

TEST(Crossover, ATieLiesInsideTheInterval) {
  const Crossing crossing = crossing_of(with_speedups({{10, 0.5}, {100, 1.05}, {1000, 2}}));
  EXPECT_EQ(crossing.low, 10);
  EXPECT_EQ(crossing.high, 1000);
  EXPECT_NEAR(crossing.size, 86, 1);
}

TEST(Crossover, ADifferenceInsideTheNoiseIsNoWin) {
  const Crossover close = with_speedups({{10, 0.5}, {100, 1.05}});
  EXPECT_EQ(close.verdict, Verdict::unclear);
  EXPECT_THAT(said(close), HasSubstr("no clear lead over the CPU: level at 100 (0.95x to 1.2x)"));
  EXPECT_EQ(with_speedups({{10, 1.05}, {100, 1.05}}).verdict, Verdict::unclear);
  EXPECT_EQ(with_speedups({{10, 0.5}, {100, 0.95}}).verdict, Verdict::unclear);
  EXPECT_EQ(speedup_of({2, 0.9, 3}, {1, 1, 1}).lead, Lead::level);

  const Crossover touching = with_speedups({{10, 0.5}, {100, 1.05}, {1000, 0.5}});
  EXPECT_EQ(touching.verdict, Verdict::never);
  EXPECT_THAT(said(touching), HasSubstr("beats the CPU at no size measured: level at 100"));
}

TEST(Crossover, WhereTheCurvesRunSideBySideNoOneSizeIsNamed) {
  const Crossover found = with_speedups({{10, 1.01}, {100, 0.99}, {1000, 1.02}, {4000, 3}});
  EXPECT_NEAR(crossing_of(found).size, 2000, 1e-6);
  EXPECT_EQ(said(found),
            "With pinned copies, the GPU is about level with the CPU from 10 to 1000 elements "
            "(0.99x to 1.02x), and beats it at larger sizes: 3.0x faster at 4e3.");
  EXPECT_EQ(outcome_of(found), "1e1..1e3");
  EXPECT_THAT(said(with_speedups({{10, 0.1}, {100, 0.95}, {1000, 1.05}})),
              HasSubstr("about level with the CPU from 100 to 1000 elements (0.95x to 1.05x), and "
                        "leads at no size"));
}

TEST(Crossover, AnUncertainEndIsNotHiddenBehindALevelRange) {
  Speedups speedups = with_speedups({{10, 1}, {1000, 1}}).speedups;
  speedups[10'000] = {{1.5, 0.9, 2.5}, 2};
  EXPECT_THAT(said(find_crossover(speedups, all_pairings().at(2))), HasSubstr("(0.90x to 2.5x)"));
}

TEST(Crossover, ASlowRiseThroughTheNoiseIsNotLevel) {
  Speedups speedups{{1, {{0.1, 0.1, 0.1}}}, {10'000, {{3, 3, 3}}}};
  for (const auto& [size, speedup] : {std::pair{10, 0.8}, {100, 1.0}, {1000, 1.25}})
    speedups[size] = {{speedup, 0.5, 2}};
  EXPECT_NEAR(crossing_of(find_crossover(speedups)).size, 100, 1e-9);
}

TEST(Crossover, IsTheLastOfSeveralAndTheOthersAreNamed) {
  const Crossover found = with_speedups({{10, 0.5}, {100, 2}, {1000, 0.5}, {10000, 2}});
  EXPECT_EQ(crossing_of(found).low, 1000);
  EXPECT_THAT(said(found), HasSubstr("It also leads from about 32 elements (10 to 100) to about "
                                     "320 elements (100 to 1000)."));
}

TEST(Crossover, ALeadThatEndsIsUnclear) {
  const Crossover fading = with_speedups({{10, 2}, {100, 4}, {1000, 0.25}});
  EXPECT_EQ(fading.verdict, Verdict::unclear);
  EXPECT_FALSE(fading.crossing);
  EXPECT_THAT(
      said(fading),
      HasSubstr("4.0x faster at 100, but 4.0x slower at 1e3. It leads from 10 to about 320"));
}

TEST(Crossover, ALoneWinBesideTheCrossingIsNoLeadOfItsOwn) {
  const Crossover found = with_speedups({{100, 0.8}, {110, 1.2}, {120, 1}, {130, 1.2}, {1000, 5}});
  EXPECT_EQ(found.leads.size(), 1);
  EXPECT_EQ(crossing_of(found).low, 100);
  EXPECT_EQ(crossing_of(found).high, 130);
}

TEST(Crossover, AnUncertainSizeWithinALeadDoesNotMoveTheCrossing) {
  Speedups speedups = with_speedups({{10, 0.5}, {100, 2}, {10'000, 4}}).speedups;
  speedups[1000] = {{3, 0.9, 10}, 1};
  EXPECT_EQ(crossing_of(find_crossover(speedups)).high, 100);
  speedups[1000] = {{1.05, 0.9, 1.2}, 1};
  EXPECT_EQ(crossing_of(find_crossover(speedups)).low, 10);
  EXPECT_EQ(crossing_of(find_crossover(speedups)).high, 10'000);
}

TEST(Crossover, ABriefTieFarIntoALeadDoesNotBecomeTheCrossing) {
  const auto with_tie = [](std::size_t size, double ratio) {
    return with_speedups(
        {{10, 0.5}, {100, 1.25}, {1400, 1.25}, {1500, ratio}, {size, 1.25}, {99'999, 2}});
  };
  EXPECT_EQ(crossing_of(with_tie(1800, 1.05)).high, 100);
  EXPECT_EQ(with_tie(1800, 1.05).leads.size(), 1);
  EXPECT_EQ(crossing_of(with_tie(9000, 1.05)).high, 9000);
  EXPECT_EQ(crossing_of(with_tie(1800, 0.7)).high, 1800);
}

TEST(Crossover, WinsOnBothSidesOfAnUncertainSizeBearEachOtherOut) {
  Speedups speedups = swept({{10, 0.5}, {100, 1.5}, {1000, 1.5}, {10'000, 1.6}}).speedups;
  speedups[1000] = {{1.4, 0.7, 2.8}, 1};
  EXPECT_EQ(find_crossover(speedups).verdict, Verdict::crosses);
}

TEST(Crossover, AlwaysAndNever) {
  EXPECT_EQ(with_speedups({{10, 2}, {100, 2}}).verdict, Verdict::always);
  EXPECT_EQ(with_speedups({{10, 0.5}, {100, 0.8}}).verdict, Verdict::never);
}

TEST(Crossover, NoLeadRestsOnOneMeasurement) {
  EXPECT_THAT(swept({{10, 1}, {100, 9}, {1000, 1}}).leads, IsEmpty());
  EXPECT_EQ(said(swept({{10, 0.1}, {100, 1.6}})),
            "With pinned copies, the GPU has no clear lead over the CPU: 1.6x faster at 100 by one "
            "measurement.");
  EXPECT_EQ(swept({{10, 0.1}, {100, 1.6}, {1000, 1.6}}).verdict, Verdict::crosses);
  EXPECT_EQ(with_speedups({{10, 0.1}, {100, 1.6}}).verdict, Verdict::crosses);
  EXPECT_EQ(swept({{10, 0.1}, {100, 30}}).verdict, Verdict::crosses);  // which no drift explains
}

TEST(Crossover, WithCopiesTheGpuWinsNoSoonerThanWithout) {
  const Crossover resident = with_speedups({{10, 0.2}, {100, 0.7}, {1000, 1.4}, {10'000, 9}}, 1);
  for (const double at_100 : {0.95, 3.0}) {
    const Crossover copied =
        with_speedups({{10, 0.1}, {100, at_100}, {1000, 3}, {10'000, 4}}, 2, 1, &resident);
    EXPECT_EQ(copied.leads.at(0).first, 1000);
    EXPECT_GE(crossing_of(copied).size, crossing_of(resident).size);
  }
}

class Sides : public ::testing::Test {
 protected:
  void add(const std::string& variant, std::size_t size, double time) {
    const bool is_gpu = variant == "cuda";
    results.rows.push_back({.id = {{{}, variant, is_gpu ? Target::gpu : Target::cpu, size},
                                   is_gpu ? Timer::resident : Timer::total},
                            .repetitions = {{.time = {time, time, time}}}});
  }
  void skip(const std::string& variant, std::size_t size) {
    results.skipped.push_back({{{}, variant, variant == "cuda" ? Target::gpu : Target::cpu, size},
                               Status::skipped,
                               "too large"});
  }
  Sides() {
    for (const auto& [variant, at_10, at_100] :
         {std::tuple("serial", 1, 9), {"openmp", 9, 1}, {"cuda", 2, 2}}) {
      add(variant, 10, at_10);
      add(variant, 100, at_100);
    }
  }
  void add_pass(const Rounds& rounds) {
    results.paired.push_back({series_in(results).at(0).id, "openmp", 50, rounds});
  }
  Estimate in_turns() const {
    return speedups_of(series_in(results).at(0), all_pairings()[0]).at(50).speedup;
  }
  std::string about_gpu() const {
    const Series series = series_in(results).at(0);
    return sentence_for(crossovers_of(series).at(1), series, results);
  }

  Results results;
};

TEST_F(Sides, SlowTurnsOnOneSideDoNotMoveTheSpeedUp) {
  for (int pass = 0; pass < 4; ++pass) add_pass({{2, 1}, {2, 1}, {2, 1}, {2, 1}, {6, 1}});
  EXPECT_DOUBLE_EQ(in_turns().median, 2);
  EXPECT_LT(in_turns().high, 2.1);
}

TEST_F(Sides, NorDoWholeSlowPasses) {
  for (std::size_t pass = 1; pass <= 12; ++pass) {
    for (const std::size_t size : {40, 50, 60}) {
      const double serial = size / 25.0 * (pass % 3 == 0 ? 1.7 : 1);
      results.paired.push_back(
          {series_in(results).at(0).id, "openmp", size, Rounds(5, {serial, 1}), {}, pass});
    }
  }
  EXPECT_NEAR(in_turns().median, 2, 1e-9);
  EXPECT_LT(in_turns().high, 2.1);
}

TEST_F(Sides, PassesThatDisagreeWidenTheInterval) {
  for (const double time : {1.0, 4.0}) add_pass(Rounds(30, {time, 1}));
  EXPECT_DOUBLE_EQ(in_turns().median, 2);
  EXPECT_LT(in_turns().low, 1);
  EXPECT_GT(in_turns().high, 4);
}

TEST_F(Sides, TheGpuRacesTheFastestCpuVariantAtEachSize) {
  EXPECT_EQ(about_gpu(),
            "With the data already on it, the GPU loses to the CPU at every size measured: 2.0x "
            "slower at 100.");
}

TEST_F(Sides, ASkippedFavouriteHandsTheGpuNoWin) {
  add("serial", 1000, 90);
  skip("openmp", 1000);
  add("cuda", 1000, 20);
  EXPECT_THAT(about_gpu(), HasSubstr("2.0x slower at 100. Beyond that, they were not compared."));
}

TEST_F(Sides, ASkippedOutsiderLeavesTheRaceOn) {
  skip("serial", 1000);
  add("openmp", 1000, 10);
  add("cuda", 1000, 4);
  EXPECT_THAT(about_gpu(), ::testing::EndsWith("(100 to 1000): 2.5x faster at 1e3."));
}

TEST_F(Sides, AGapWidensTheInterval) {
  add("openmp", 1000, 10);
  skip("cuda", 1000);
  add("openmp", 10000, 100);
  add("cuda", 10000, 40);
  EXPECT_THAT(about_gpu(), HasSubstr("(100 to 1.0e4)"));
}

}  // namespace
}  // namespace gpubench::testing
