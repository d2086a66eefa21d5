// The real search and analysis, on made-up curves whose crossovers are known.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "src/analysis/crossover.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

using Speedup = std::function<double(double size)>;

/// Standard deviations of a logarithm.
struct Noise {
  double round = 0;
  double visit = 0;   ///< shared by all the rounds of one measurement
  double spikes = 0;  ///< the share of rounds in which one side takes thrice as long
};

class Simulation {
 public:
  Simulation(std::uint64_t seed, Noise noise) : seed_(seed), noise_(noise) {}

  double uniform() { return Random(seed_, draws_++).between(0, 1); }

  Crossover search(const Speedup& truth, Between between = Between::any) {
    Evidence evidence;
    for (std::size_t size = 10; size <= 100'000'000; size *= 10) {
      const double seen =
          truth(static_cast<double>(size)) * jitter(noise_.visit) * jitter(noise_.round);
      evidence.swept[size] = {{seen, seen * 0.99, seen * 1.01}, {1, 0.99, 1.01}};
    }
    for (rematches = 0; rematches < 32; ++rematches) {
      const auto size = next_rematch(standings_of(evidence), between, {});
      if (!size) break;
      const double mood = truth(static_cast<double>(*size)) * jitter(noise_.visit);
      Rounds rounds;
      while (needs_another_round(rounds))
        rounds.push_back({mood * jitter(noise_.round) * spike(), spike()});
      evidence.rematches[*size].push_back(rounds);
    }
    return find_crossover(standings_of(evidence));
  }

  int rematches = 0;

 private:
  double jitter(double deviation) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return std::exp(deviation * radius * std::cos(2 * std::numbers::pi * uniform()));
  }
  double spike() { return uniform() < noise_.spikes ? 3 : 1; }

  std::uint64_t seed_;
  Noise noise_;
  std::uint64_t draws_ = 0;
};

/// Both sides have an overhead and a rate, as real ones do.
Speedup crossing_at(double truth, double overhead_share, double final_speedup) {
  return [=](double size) {
    const double x = size / truth;
    return (overhead_share + ((1 - overhead_share) * x)) /
           (1 + ((1 - overhead_share) * (x - 1) / final_speedup));
  };
}

bool covers(const std::optional<Crossing>& crossing, double truth) {
  return crossing && static_cast<double>(crossing->low) <= truth &&
         truth <= static_cast<double>(crossing->high);
}

double width_of(const std::optional<Crossing>& crossing) {
  return crossing ? static_cast<double>(crossing->high) / static_cast<double>(crossing->low)
                  : INFINITY;
}

TEST(Refinement, TheIntervalCoversTheTruthNineTimesInTen) {
  constexpr int trials = 1000;
  for (const Noise noise :
       {Noise{0.01}, {0.05}, {0.15}, {0.02, 0.03}, {0.05, 0.1}, {0.02, 0.2}, {0.03, 0.03, 0.1}}) {
    int covered = 0;
    std::vector<double> widths;
    for (int trial = 0; trial < trials; ++trial) {
      Simulation simulation(trial, noise);
      const double truth = std::pow(10, 2.5 + (4 * simulation.uniform()));
      const double overhead_share = 0.5 * simulation.uniform();
      const Crossover found =
          simulation.search(crossing_at(truth, overhead_share, 3 + (30 * simulation.uniform())));
      covered += static_cast<int>(covers(found.crossing, truth));
      widths.push_back(width_of(found.crossing));
    }
    std::ranges::sort(widths);
    RecordProperty(fmt::format("noise_{}_{}_{}", noise.round, noise.visit, noise.spikes),
                   fmt::format("{} covered, median width {:.2f}", covered, widths[trials / 2]));
    EXPECT_GE(covered, trials * 9 / 10) << noise.round << ' ' << noise.visit;
    // A whole decade would cover the truth too. Two deviations each way, at a slope of a half:
    EXPECT_LT(widths[trials / 2],
              1.25 * std::exp((8 * std::hypot(noise.round, noise.visit)) + noise.spikes));
  }
}

TEST(Refinement, AQuietSteepCrossingIsKnownWithinTenPercent) {
  for (const double truth : {37.0, 1234.0, 9.9e4, 1e5, 5.55e7}) {
    Simulation simulation(0, {});
    const Crossover found = simulation.search([&](double size) { return size / truth; });
    EXPECT_TRUE(covers(found.crossing, truth)) << truth;
    EXPECT_LE(width_of(found.crossing), 1.21) << truth;
    EXPECT_LE(simulation.rematches, 12) << truth;
  }
}

TEST(Refinement, EqualSidesAreSeldomCalledAWinOrALoss) {
  int unclear = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Crossover found = Simulation(trial, {0.05, 0.03}).search([](double) { return 1.0; });
    unclear += static_cast<int>(found.verdict == Verdict::unclear);
  }
  EXPECT_GE(unclear, 950);
}

TEST(Refinement, BothEndsOfALeadAreFound) {
  int covered = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Crossover found = Simulation(trial, {0.03, 0.03}).search([](double size) {
      return std::min(size / 2345, 3.21e6 / size);
    });
    ASSERT_EQ(found.verdict, Verdict::unclear);
    ASSERT_FALSE(found.leads.empty());
    const Wins lead = found.leads.back();
    covered += static_cast<int>(covers(lead.begins, 2345) && covers(lead.ends, 3.21e6) &&
                                width_of(lead.ends) < 2);
  }
  EXPECT_GE(covered, 180);
}

TEST(Refinement, ADisturbedRowIsMeasuredAgainAndDropped) {
  for (const double usual : {0.3, 3.0}) {
    bool is_first = true;
    const Crossover found = Simulation(0, {}).search([&](double size) {
      return size == 1e4 && std::exchange(is_first, false) ? 1 / usual : usual;
    });
    EXPECT_EQ(found.verdict, usual > 1 ? Verdict::always : Verdict::never);
  }
}

TEST(Refinement, KeepsToTheSizesAllowed) {
  const Speedup truth = [](double size) { return size / 3000; };
  const Crossing jagged =
      Simulation(0, {}).search(truth, Between::powers_of_two).crossing.value_or(Crossing{});
  EXPECT_EQ(jagged.low, 2048);
  EXPECT_EQ(jagged.high, 4096);
  EXPECT_EQ(Simulation(0, {}).search(truth, Between::none).speedups.size(), 8);
}

}  // namespace
}  // namespace gpubench::testing
