#include "src/run/tuning_history.hpp"

#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

using ::testing::ElementsAre;

std::vector<int> counts_to_try(const TuningHistory& history, std::size_t size, std::size_t pass) {
  std::vector<int> counts;
  for (const Tuning& tuning : history.to_try("tuned", size, pass)) counts.push_back(tuning.threads);
  return counts;
}

/// One search in each pass, from the first.
TuningHistory after_searches(std::size_t size, const std::vector<int>& winners) {
  TuningHistory history({});
  for (std::size_t pass = 0; const int threads : winners)
    history.note("tuned", size, ++pass, Tuning{threads});
  return history;
}

TEST(TuningHistory, ANewSizeTriesTheCountsBetweenItsNeighboursAndALittleBeyond) {
  TuningHistory history = after_searches(1000, {3});
  history.note("tuned", 100'000, 1, Tuning{8});
  EXPECT_THAT(counts_to_try(history, 10'000, 2), ElementsAre(2, 12));
  EXPECT_THAT(counts_to_try(history, 1000, 2), ElementsAre(2, 5));
}

TEST(TuningHistory, LuckySearchesDoNotLeadItToEverSmallerTeams) {
  const TuningHistory history = after_searches(1000, {10, 8, 10, 8, 5, 5, 3});
  EXPECT_THAT(counts_to_try(history, 1000, 8), ElementsAre(5, 12));
}

TEST(TuningHistory, AfterOneSearchInAPassCloseSizesTakeTheMedianWithoutVoting) {
  TuningHistory history = after_searches(1000, {10, 8, 10, 8, 3});
  for (int repeat = 0; repeat < 9; ++repeat) history.note("tuned", 1200, 5, Tuning{1});
  EXPECT_THAT(counts_to_try(history, 1200, 5), ElementsAre(8));
  EXPECT_THAT(counts_to_try(history, 2000, 5), ElementsAre(2, 5));
}

TEST(TuningHistory, ALastingChangeMovesTheMedian) {
  EXPECT_THAT(counts_to_try(after_searches(1000, {4, 4, 4, 6, 6, 6, 6}), 1000, 7), ElementsAre(6));
}

TEST(TuningHistory, AWayOfStagingIsOneOfItsNeighbours) {
  const Tuning small{.way = Way::mapped};
  const Tuning large{.threads = 8, .way = Way::pipeline};
  TuningHistory history({});
  history.note("cuda", 1000, 1, small);
  history.note("cuda", 100'000, 1, large);
  EXPECT_THAT(history.to_try("cuda", 1000, 2), ElementsAre(small));
  EXPECT_THAT(history.to_try("cuda", 10'000, 2), ElementsAre(small, large));
}

}  // namespace
}  // namespace gpubench::testing
