// Races of functions, with stand-ins for Python's on a virtual clock.
#include "src/plan/functions.hpp"

#include <cmath>

#include "src/analysis/crossover.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/report/report.hpp"
#include "src/results/reader.hpp"
#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

using ::testing::Not;

struct Behaviour {
  std::function<double(double size)> seconds;
  double copy_seconds_each = 0;
  double first_call_seconds = 0;
  std::optional<GpuTrace> trace{};
  bool copies_itself = false;
};

class TimedFunction final : public BoundFunction {
 public:
  TimedFunction(Behaviour behaviour, std::size_t size, FakeDevice& gpu)
      : behaviour_(std::move(behaviour)), size_(size), gpu_(&gpu) {}

  TimedCall kept_call(bool /*poisons*/) override {
    return {nullptr, [this] {
              gpu_->spend(std::exchange(behaviour_.first_call_seconds, 0));
              timed_call(Timer::total, 1).work();
            }};
  }

  std::vector<ReturnedArray> results() override {
    return {{DType::f64, {}, false, std::as_writable_bytes(std::span(&result_, 1))}};
  }

  TimedCall timed_call(Timer timer, std::size_t calls) override {
    const double upload = behaviour_.copy_seconds_each * size_;
    const double call = behaviour_.seconds(size_);
    const std::map<Timer, double> seconds{{Timer::total, upload + (calls * call)},
                                          {Timer::resident, call},
                                          {Timer::h2d, upload},
                                          {Timer::d2h, 1e-6}};
    return {nullptr, [this, spent = seconds.at(timer)] { gpu_->spend(spent); }};
  }

  [[nodiscard]] Demand demand() const override { return {.input_bytes = 4.0 * size_}; }

  FunctionInfo inspect() override {
    return {behaviour_.copy_seconds_each > 0 ? "torch" : host_arrays, size_, behaviour_.trace};
  }

 private:
  Behaviour behaviour_;
  std::size_t size_;
  FakeDevice* gpu_;
  double result_ = 1;
};

class FunctionRace : public FakeBench {
 protected:
  void add(const std::string& name, Target target, const Behaviour& behaviour) {
    functions_.entries.push_back({name, target, behaviour.copies_itself});
    behaviours_[name] = behaviour;
  }

  Results race(const std::string& sizes) {
    functions_.expected_input_bytes = [](std::size_t size) { return 4.0 * size; };
    functions_.make_inputs = [this](std::size_t size) -> BindFunction {
      return [this, size](const std::string& name) {
        return std::make_unique<TimedFunction>(behaviours_.at(name), size, gpu);
      };
    };
    selection = {
        .sizes = parse_sizes(sizes), .all_variants = true, .transfers = {Transfer::pageable}};
    return run({{.name = "race", .types = {{DType::f32, nullptr, StreamCheck::off, &functions_}}}},
               config());
  }

  static Behaviour linear(double fixed, double each) {
    return {[=](double size) { return fixed + (each * size); }};
  }

  /// Launches much, and is busy for an eighth of a call.
  static Behaviour chatty() {
    Behaviour behaviour = linear(400e-6, 0);
    behaviour.copy_seconds_each = 0.5e-9;
    behaviour.trace = {.kernels = 13, .waits = 4, .copies = 4, .copied_bytes = 32, .busy = 50e-6};
    return behaviour;
  }

  static Crossover crossover(const Results& results, const std::string& challenger) {
    for (const Crossover& one : crossovers_of(series_in(results).at(0))) {
      if (one.pairing.challenger.name == challenger) return one;
    }
    throw std::out_of_range(challenger);
  }

  static double crossing(const Results& results, const std::string& challenger) {
    return crossover(results, challenger).crossing.value_or(Crossing{}).size;
  }

  static std::string answer(const Results& results) {
    std::string text;
    for (const std::string& line : split(answers_report(results), '\n')) text += line + ' ';
    return text;
  }

 private:
  Functions functions_;
  std::map<std::string, Behaviour> behaviours_;
};

TEST_F(FunctionRace, CpuFunctionsRaceTheFirstAndTheGpuTheFastest) {
  add("first", Target::cpu, linear(0, 10e-9));
  add("serial", Target::cpu, linear(9e-6, 1e-9));
  add("torch", Target::gpu, chatty());
  const Results results = race("1e1..1e7");
  EXPECT_EQ(crossover(results, "serial").pairing.baseline.name, "first");
  EXPECT_NEAR(crossing(results, "serial"), 1000, 50);
  EXPECT_NEAR(crossing(results, "gpu-resident"), 391e3, 20e3);
  EXPECT_NEAR(crossing(results, "gpu-pageable"), 782e3, 40e3);
  EXPECT_EQ(results.rows[0].check, "every element equals first's, within rounding");
}

TEST_F(FunctionRace, TheAnswerExplainsTheLargestSizeAtWhichTheGpuLoses) {
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, chatty());
  const std::string text = answer(race("1e1..1e7"));
  EXPECT_THAT(text,
              HasSubstr("race f32: use the GPU from about 8.0e5 elements, and the CPU below."));
  EXPECT_THAT(text, HasSubstr("What torch does: at 1e5, 13 launches, 4 waits and 4 hidden copies "
                              "(32 B); the GPU is busy for 50.0 us of the call's 400 us."));
  EXPECT_THAT(text, HasSubstr("Launch less"));
  EXPECT_THAT(text, HasSubstr("Wait less"));
  EXPECT_THAT(text, Not(HasSubstr("cudaMemcpy")));
}

TEST_F(FunctionRace, OneThatCopiesItselfCanWinWhereNoResidentOneDoes) {
  Behaviour own_copies = linear(10e-6, 0);
  own_copies.copies_itself = true;
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, chatty());
  add("own", Target::gpu, own_copies);
  const Results results = race("1e1..1e7");
  EXPECT_NEAR(crossing(results, "gpu-pageable"), 1e4, 500);
  EXPECT_THAT(answer(results), HasSubstr("Fastest with the copies: own at 1e7."));
}

TEST_F(FunctionRace, SeveralCpuFunctionsShareOneLine) {
  add("a", Target::cpu, linear(0, 10e-9));
  add("b", Target::cpu, linear(3e-6, 1e-9));
  add("c", Target::cpu, linear(300e-6, 0.1e-9));
  const std::string text = answer(race("1e1..1e7"));
  EXPECT_THAT(text, HasSubstr("race f32: use c from 1e6 to 1e7."));
  EXPECT_THAT(text, HasSubstr("a from 10 to 100, b from 1e3 to 1e5 and c from 1e6 to 1e7."));
}

TEST_F(FunctionRace, AHairsBreadthIsNoReasonToChange) {
  add("a", Target::cpu, linear(0, 1e-9));
  add("b", Target::cpu, linear(0, 0.99e-9));
  EXPECT_THAT(answer(race("1e3..1e5")), HasSubstr("use a from 1e3 to 1e5."));
}

TEST_F(FunctionRace, TheFirstCallAtEachSizeStandsApart) {
  Behaviour compiled = linear(1e-6, 0);
  compiled.first_call_seconds = 0.3;
  add("jit", Target::cpu, compiled);
  const Results results = race("10,100,1000");
  ASSERT_EQ(results.first_calls.size(), 3);
  EXPECT_NEAR(results.first_calls[2].call, 0.3, 1e-3);
  EXPECT_NEAR(measured(results, "race/f32/jit/1000/total").time.median, 1e-6, 1e-8);
  EXPECT_THAT(answer(results), HasSubstr("jit took 300 ms at 10 (and was slow at 2 more sizes)"));
}

TEST_F(FunctionRace, TimeThatGrowsFasterThanTheSizeIsForeseen) {
  add("cubic", Target::cpu, {[](double size) { return 0.2e-9 * std::pow(size, 3); }});
  const Results results = race("1e1..1e5");
  EXPECT_EQ(results.rows.size(), 3);
  EXPECT_THAT(skips_in(results, Status::skipped),
              ElementsAre(HasSubstr("/10000: would take"), HasSubstr("/100000: would take")));
  EXPECT_LT(gpu.now(), environment.max_time);
}

TEST_F(FunctionRace, LeavingACacheIsNotTakenForSuchGrowth) {
  add("steps", Target::cpu, {[](double size) { return size * (size < 5e6 ? 4e-9 : 20e-9); }});
  EXPECT_EQ(race("1e5..1e8").rows.size(), 4);
}

TEST_F(FunctionRace, AnInterpretedLoopIsTriedSmallFirst) {
  add("loop", Target::cpu, linear(0, 1e-6));
  EXPECT_THAT(race("1e8").rows, IsEmpty());
  EXPECT_LT(gpu.now(), 5);
}

TEST_F(FunctionRace, ASavedRaceGivesTheSameReport) {
  add("a_long_name", Target::cpu, linear(0, 10e-9));
  add("other", Target::cpu, linear(9e-6, 1e-9));
  add("torch", Target::gpu, chatty());
  const Results results = race("1e4..1e7");
  const Results again = results_in(nlohmann::json::parse(strict_text(json_of(results))), "file");
  EXPECT_EQ(console_report(again, Detail::full), console_report(results, Detail::full));
  EXPECT_THAT(console_report(again, Detail::brief), HasSubstr("[1] a_long_name"));
}

}  // namespace
}  // namespace gpubench::testing
