// Whole runs on a virtual clock, of a workload whose true crossover and noise are known.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "src/findings/crossover.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

using Curve = std::function<double(double size)>;

/// Deviations are of a logarithm.
struct HostNoise {
  const char* name = "";
  double call = 0;
  double placement = 0;    ///< fixed when a variant is prepared
  double drift = 0;        ///< which it takes a second to forget
  double spikes = 0;       ///< the share of calls that take thrice as long
  double slow_share = 0;   ///< of the time, at 1.6 times as long
  double spell = 1;        ///< the mean seconds after which the speed is drawn again
  bool is_shared = false;  ///< by the sides, as when both run on the one core
  bool is_loaded = false;  ///< by other work, which the run notices
};

void PrintTo(const HostNoise& noise, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << noise.name;
}

class MadeUpHost {
 public:
  MadeUpHost(std::uint64_t seed, HostNoise noise) : seed_(seed), noise_(noise) {}

  double uniform() { return Random(seed_, draws_++).between(0, 1); }

  /// `openmp` is faster by `speedup`.
  Crossover race(const Curve& speedup, Refining refining = Refining::full, bool is_jagged = false) {
    const Declare declare = [&](Problem& problem) {
      const auto out = problem.output<int>("out", 1);
      problem.reference({.method = "one",
                         .prepare = [=](const Arrays&) { return matches(out, std::vector{1}); }});
      if (is_jagged) problem.is_jagged();
      const double ratio = std::sqrt(std::max(speedup(problem.size()), 0.01));
      problem.cpu("serial", taking(out, 5e-4 * ratio, sides_[0]));
      problem.cpu("openmp", taking(out, 5e-4 / ratio, sides_.at(noise_.is_shared ? 0 : 1)));
    };
    Environment environment{
        .clock = [this] { return now_; }, .no_guard_zones = true, .is_loaded = noise_.is_loaded};
    if (refining == Refining::confirm) environment.sampling = {.warm_up = 2e-3, .exact_samples = 7};
    Config config = config_for({}, environment);
    config.refining = refining;
    const Results results =
        run({{.name = "made-up", .default_sizes = "1e1..1e8", .types = {{DType::i32, declare}}}},
            config);
    return crossovers_of(series_in(results).at(0)).at(0);
  }

 private:
  struct Speed {
    double updated_at = -1e9;
    double drift = 0;
    bool is_slow = false;
  };

  std::function<Call(Context&)> taking(Buffer<int> out, double seconds, Speed& speed) {
    return [=, this, &speed](Context& context) -> Call {
      const double placed = seconds * std::exp(noise_.placement * normal());
      return [=, this, &speed, result = context[out]] {
        result[0] = 1;
        now_ += placed * slowdown(speed);
      };
    };
  }

  double slowdown(Speed& speed) {
    if (const double passed = now_ - speed.updated_at; passed > 2e-3) {
      const double kept = std::exp(-passed);
      speed.drift = (kept * speed.drift) + (std::sqrt(1 - (kept * kept)) * normal());
      if (uniform() > std::exp(-passed / noise_.spell))
        speed.is_slow = uniform() < noise_.slow_share;
      speed.updated_at = now_;
    }
    return std::exp((noise_.call * normal()) + (noise_.drift * speed.drift)) *
           (speed.is_slow ? 1.6 : 1) * (uniform() < noise_.spikes ? 3 : 1);
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  std::uint64_t seed_;
  HostNoise noise_;
  std::uint64_t draws_ = 0;
  double now_ = 0;
  std::array<Speed, 2> sides_{};
};

/// Both sides have an overhead and a rate, as real ones do.
Curve crossing_at(double truth, double overhead_share, double final_speedup) {
  return [=](double size) {
    const double x = size / truth;
    return (overhead_share + ((1 - overhead_share) * x)) /
           (1 + ((1 - overhead_share) * (x - 1) / final_speedup));
  };
}

bool covers(const std::optional<Crossing>& crossing, double truth) {
  return crossing && crossing->low <= truth && truth <= crossing->high;
}

double width_of(const std::optional<Crossing>& crossing) {
  return crossing ? static_cast<double>(crossing->high) / crossing->low : INFINITY;
}

using MadeUpNoise = ::testing::TestWithParam<HostNoise>;

TEST_P(MadeUpNoise, TheIntervalCoversTheTruthNineTimesInTen) {
  constexpr int trials = 200;
  const HostNoise& noise = GetParam();
  int covered = 0;
  std::vector<double> widths;
  for (int trial = 0; trial < trials; ++trial) {
    MadeUpHost host(trial, noise);
    const double truth = std::pow(10, 2.5 + (4 * host.uniform()));
    const double overhead_share = 0.5 * host.uniform();
    const Crossover found =
        host.race(crossing_at(truth, overhead_share, 3 + (30 * host.uniform())));
    covered += static_cast<int>(covers(found.crossing, truth));
    widths.push_back(width_of(found.crossing));
  }
  std::ranges::sort(widths);
  fmt::print("{} of {} covered, median width {:.2f}\n", covered, trials, widths[trials / 2]);
  EXPECT_GE(covered, trials * 9 / 10);
  // A whole decade would cover the truth too. Three deviations each way, and the steps of size:
  const double speeds = std::log(1.6) * std::sqrt(noise.slow_share * (1 - noise.slow_share));
  const double deviation = std::hypot(std::hypot(noise.call, noise.placement), noise.drift, speeds);
  EXPECT_LT(widths[trials / 2], 1.3 * std::exp(6 * deviation));
}

INSTANTIATE_TEST_SUITE_P(
    , MadeUpNoise,
    ::testing::Values(
        HostNoise{"quiet", 0.01}, HostNoise{"noisy", 0.15},
        HostNoise{.name = "spiky", .call = 0.03, .spikes = 0.1},
        HostNoise{.name = "placed", .call = 0.02, .placement = 0.05},
        HostNoise{.name = "drifting", .call = 0.02, .drift = 0.03},
        HostNoise{.name = "drifting_far", .call = 0.05, .drift = 0.15},
        HostNoise{.name = "two_speeds", .call = 0.02, .slow_share = 0.5, .spell = 0.05},
        HostNoise{.name = "two_speeds_for_long", .call = 0.02, .slow_share = 0.5, .spell = 0.5},
        HostNoise{
            .name = "drifting_far_and_loaded", .call = 0.05, .drift = 0.15, .is_loaded = true},
        HostNoise{.name = "two_speeds_and_loaded",
                  .call = 0.02,
                  .slow_share = 0.5,
                  .spell = 0.5,
                  .is_loaded = true}),
    [](const auto& noise) { return noise.param.name; });

TEST(MadeUpCurves, TheSameCodeShowsALeadInAtMostOneSeriesOf200) {
  const HostNoise noise{.call = 0.05,
                        .placement = 0.02,
                        .drift = 0.03,
                        .spikes = 0.05,
                        .slow_share = 0.2,
                        .spell = 0.1,
                        .is_shared = true};
  for (const Refining refining : {Refining::confirm, Refining::full}) {
    int leads = 0;
    for (int trial = 0; trial < 600; ++trial) {
      const Crossover found = MadeUpHost(trial, noise).race([](double) { return 1.0; }, refining);
      leads += static_cast<int>(found.has(Lead::ahead) || found.has(Lead::behind));
    }
    fmt::print("{} of 600 show a lead\n", leads);
    EXPECT_LE(leads, 3);
  }
}

TEST(MadeUpCurves, AQuietSteepCrossingIsKnownWithinTenPercent) {
  for (const double truth : {37.0, 1234.0, 9.9e4, 1e5, 5.55e7}) {
    const Crossover found =
        MadeUpHost(0, {}).race([&](double size) { return std::min(size / truth, 30.0); });
    EXPECT_TRUE(covers(found.crossing, truth)) << truth;
    EXPECT_LE(width_of(found.crossing), 1.21) << truth;
  }
}

TEST(MadeUpCurves, AStepInTheCurveIsNotSmoothedAway) {
  int covered = 0;
  for (int trial = 0; trial < 100; ++trial) {
    MadeUpHost host(trial, {.call = 0.03, .placement = 0.04, .drift = 0.02});
    const double step = std::pow(10, 3 + (3 * host.uniform()));
    const double rise = 1.15 + host.uniform();
    const Curve speedup = [&](double size) {
      return std::pow(size / step, 0.5) * (size < step ? 0.97 : rise);
    };
    covered += static_cast<int>(covers(host.race(speedup).crossing, step));
  }
  fmt::print("{} of 100 covered\n", covered);
  EXPECT_GE(covered, 90);
}

TEST(MadeUpCurves, BothEndsOfALeadAreFound) {
  int covered = 0;
  for (int trial = 0; trial < 50; ++trial) {
    const Crossover found = MadeUpHost(trial, {.call = 0.03, .drift = 0.03}).race([](double size) {
      return std::min(size / 2345, 3.21e6 / size);
    });
    ASSERT_EQ(found.verdict, Verdict::unclear);
    ASSERT_FALSE(found.leads.empty());
    const Wins lead = found.leads.back();
    covered += static_cast<int>(covers(lead.begins, 2345) && covers(lead.ends, 3.21e6) &&
                                width_of(lead.ends) < 2);
  }
  EXPECT_GE(covered, 45);
}

TEST(MadeUpCurves, CurvesThatRunSideBySideAreAboutLevel) {
  for (int trial = 0; trial < 20; ++trial) {
    const Crossover found = MadeUpHost(trial, {.call = 0.03, .drift = 0.01}).race([](double size) {
      return std::min(size / 1e4, std::max(1.0, size / 1e6));
    });
    const Stretch level = found.stretches.at(1);
    EXPECT_EQ(level.lead, Lead::level);
    EXPECT_NEAR(std::log10(level.from), 4, 0.3);
    EXPECT_NEAR(std::log10(level.to), 6, 0.3);
  }
}

TEST(MadeUpCurves, AJaggedWorkloadIsRefinedAmongPowersOfTwo) {
  const Curve speedup = [](double size) { return std::min(size / 3000, 30.0); };
  const Crossing crossing =
      MadeUpHost(0, {}).race(speedup, Refining::full, true).crossing.value_or(Crossing{});
  EXPECT_EQ(crossing.low, 2048);
  EXPECT_EQ(crossing.high, 4096);
}

}  // namespace
}  // namespace gpubench::testing
