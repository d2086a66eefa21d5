// What races of functions find, and what they say.
#include <cmath>

#include "src/saved/reader.hpp"
#include "tests/support/function_race.hpp"

namespace gpubench::testing {
namespace {

using ::testing::Not;

TEST_F(FunctionRace, CpuFunctionsRaceTheFirstAndTheGpuTheFastest) {
  add("first", Target::cpu, linear(0, 10e-9));
  add("serial", Target::cpu, linear(9e-6, 1e-9));
  add("torch", Target::gpu, chatty());
  const Results results = race("1e1..1e7");
  EXPECT_EQ(crossover(results, "serial").pairing.baseline.name, "first");
  EXPECT_NEAR(crossing(results, "serial"), 1000, 50);
  EXPECT_NEAR(crossing(results, "gpu-resident"), 391e3, 20e3);
  EXPECT_NEAR(crossing(results, "gpu-pageable"), 782e3, 40e3);
  EXPECT_EQ(results.rows[0].check, "they agree");
}

TEST_F(FunctionRace, TheAnswerExplainsTheLargestSizeAtWhichTheGpuLoses) {
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, chatty());
  const std::string text = answer(race("1e1..1e7"));
  EXPECT_THAT(text, HasSubstr("race f32: use the GPU from about 1.3e6 elements, the CPU up to "
                              "5.3e5, and either in between."));
  EXPECT_THAT(text, HasSubstr("What torch does: at 1e5, 13 launches, 4 waits and 4 hidden copies "
                              "(32 B); the GPU is busy for 50.0 us of the call's 400 us."));
  EXPECT_THAT(text, HasSubstr("Launch less: torch leaves the GPU idle between tiny kernels at "
                              "net.py:7 (y = step(x))."));
  EXPECT_THAT(
      text,
      HasSubstr(
          "Wait less: torch waits for the GPU 4 times at net.py:9 (y.item()) and net.py:11."));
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

TEST_F(FunctionRace, AStallInTheTracedCallIsNoFaultOfTheFunctions) {
  Behaviour stalled = chatty();
  stalled.trace = {.kernels = 13, .busy = 50e-6};
  stalled.trace->causes = {{why::Kind::host, true, 4e-3}, {why::Kind::launches, false, 350e-6}};
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, stalled);
  const std::string text = answer(race("1e5"));
  EXPECT_THAT(text, HasSubstr("Launch less"));
  EXPECT_THAT(text, Not(HasSubstr("Work on the CPU")));
}

TEST_F(FunctionRace, AStallInTheTracedCallHidesNoCauseThatFillsTheTimedOne) {
  const auto stalled = [](why::Kind kind, double seconds, double busy) {
    Behaviour behaviour = chatty();
    behaviour.copies_itself = true;
    behaviour.trace = {.kernels = 1, .busy = busy};
    behaviour.trace->causes = {{why::Kind::host, true, 20e-3}, {kind, false, seconds, 1}};
    return behaviour;
  };
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("alone", Target::gpu, stalled(why::Kind::small_grid, 380e-6, 380e-6));
  add("copying", Target::gpu, stalled(why::Kind::copies, 380e-6, 380e-6));
  add("allocating", Target::gpu, stalled(why::Kind::allocations, 380e-6, 10e-6));
  add("healthy", Target::gpu, stalled(why::Kind::small_grid, 40e-6, 380e-6));
  const std::string text = answer(race("1e5"));
  EXPECT_THAT(text, HasSubstr("Too few threads: alone"));
  EXPECT_THAT(text, HasSubstr("Copy less: copying"));
  EXPECT_THAT(text, HasSubstr("Allocate less: allocating"));
  EXPECT_THAT(text, Not(HasSubstr("Too few threads: healthy")));
}

TEST_F(FunctionRace, EachGpuFunctionHasItsOwnCrossover) {
  Behaviour quick = chatty();
  quick.seconds = [](double /*size*/) { return 20e-6; };
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("slow", Target::gpu, chatty());
  add("quick", Target::gpu, quick);
  const Results results = race("1e3..1e7");
  EXPECT_NEAR(crossing(results, "slow/resident"), 400e3, 20e3);
  EXPECT_NEAR(crossing(results, "slow/pageable"), 800e3, 40e3);
  EXPECT_NEAR(crossing(results, "quick/resident"), 20e3, 1e3);
  EXPECT_NEAR(crossing(results, "gpu-resident"), 20e3, 1e3);
  EXPECT_THAT(answer(results),
              HasSubstr("slow against the CPU: with the data on the GPU, it wins from 5.0e5"));
}

TEST_F(FunctionRace, TheCpuIsTimedOnItsBestNumberOfThreads) {
  environment.threads = 16;
  Behaviour pooled = linear(0, 0);
  pooled.seconds_on_threads = [](int threads) {
    const int used = threads == 0 ? 16 : threads;
    return (1600e-6 / used) + (100e-6 * used);
  };
  add("pooled", Target::cpu, pooled);
  const Results results = race("10");
  EXPECT_NEAR(measured(results, "race/f32/pooled/10/total").time.median, 800e-6, 1e-6);
  EXPECT_THAT(answer(results), HasSubstr("On the CPU: 4 threads at 10."));
}

TEST_F(FunctionRace, ThreadsThatGainLittleAreNotAdvised) {
  environment.threads = 16;
  Behaviour pooled = linear(1e-3, 0);
  pooled.seconds_on_threads = [](int threads) { return threads == 8 ? 0 : 1e-4; };
  add("pooled", Target::cpu, pooled);
  const Results results = race("10");
  EXPECT_NEAR(measured(results, "race/f32/pooled/10/total").time.median, 1e-3, 1e-6);
  EXPECT_THAT(answer(results), HasSubstr("more threads than one do not help"));
}

FixTrial fix_of(Fix fix, double after) {
  FixTrial trial{
      .fix = fix, .variant = "torch", .code = "def f():\n    return `x`", .first_call = 9};
  for (const std::size_t size : {1'000, 10'000, 100'000, 1'000'000})
    trial.times.push_back({size, {400e-6, 399e-6, 401e-6}, {after, after, after}});
  return trial;
}

TEST_F(FunctionRace, AFixHasItsGainItsCrossoverAndItsCode) {
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, chatty());
  Results results = race("1e3..1e7");
  const std::string before = headline(results);
  results.fixes = {fix_of(Fix::compile, 40e-6), fix_of(Fix::graph, 350e-6)};
  EXPECT_EQ(headline(results), before);
  const std::string text = answer(results);
  EXPECT_THAT(text,
              HasSubstr("Compile it: torch is then 10x faster at 1e5 (400 us to 40.0 us, with the "
                        "data on the GPU). Compiling took 9.00 s, which 25000 calls would repay. "
                        "It beats the CPU from 5.0e4"));
  EXPECT_THAT(text, Not(HasSubstr("graph")));
  for (const std::string& report :
       {answers_report(results), markdown_report(results, Detail::brief)})
    EXPECT_THAT(report, HasSubstr("\n      def f():\n          return `x`\n"));
  const Results again = results_in(nlohmann::json::parse(strict_text(json_of(results))), "file");
  EXPECT_EQ(json_of(again)["gpubench"]["fixes"], json_of(results)["gpubench"]["fixes"]);
  EXPECT_THAT(answer(again), HasSubstr("Compile it: torch is then 10x faster"));
}

TEST_F(FunctionRace, TheAnswerSpeaksOfTheUsersUnit) {
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, chatty());
  Results results = race("1e4..1e7");
  results.workloads.at("race").unit = "pixels";
  EXPECT_THAT(headline(results), HasSubstr("use the GPU from about 1.3e6 pixels"));
  EXPECT_THAT(answer(results), HasSubstr("What torch does: at 1e5 pixels,"));
  EXPECT_THAT(answer(results), Not(HasSubstr("elements")));
}

TEST_F(FunctionRace, ASizeThatWasMeasuredIsNotRounded) {
  EXPECT_EQ(rough_text(128, Series{}), "130");
  add("numpy", Target::cpu, linear(0, 1e-9));
  const Results results = race("64,128");
  EXPECT_EQ(rough_text(128, series_in(results).at(0)), "128");
}

TEST_F(FunctionRace, SeveralCpuFunctionsShareOneLine) {
  add("a", Target::cpu, linear(0, 10e-9));
  add("b", Target::cpu, linear(3e-6, 1e-9));
  add("c", Target::cpu, linear(300e-6, 0.1e-9));
  const std::string text = answer(race("1e1..1e7"));
  EXPECT_THAT(text, HasSubstr("race f32: use a from 10 to 430, b from"));
  EXPECT_THAT(text, HasSubstr("a from 10 to 430, b from 430 to 1e6 and c from 1e6 to 1e7."));
}

TEST_F(FunctionRace, AHairsBreadthIsNoReasonToChange) {
  add("a", Target::cpu, linear(0, 1e-9));
  add("b", Target::cpu, linear(0, 0.99e-9));
  EXPECT_THAT(answer(race("1e3..1e5")),
              HasSubstr("use either from 1e3 to 1e5: a and b are about level."));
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

TEST_F(FunctionRace, AnInterpretedLoopIsTriedBetweenTheSizesFirst) {
  add("loop", Target::cpu, linear(0, 1e-6));
  EXPECT_EQ(race("10,1e8").rows.size(), 1);
  EXPECT_LT(gpu.now(), 5);
  EXPECT_EQ(*sizes_made().begin(), 10);
}

TEST_F(FunctionRace, OneSizeIsTheOnlyOneThatIsCalled) {
  add("loop", Target::cpu, linear(0, 1e-7));
  EXPECT_THAT(skips_in(race("1e8"), Status::skipped), ElementsAre(HasSubstr("at 10.0 s a call")));
  EXPECT_THAT(sizes_made(), ElementsAre(100'000'000));
  EXPECT_LT(gpu.now(), 21);
}

TEST_F(FunctionRace, AFixedCostIsNotScaledWithTheSize) {
  environment.max_time = 4;
  add("sleeps", Target::cpu, linear(0.05, 0));
  EXPECT_EQ(race("10,1e3,1e8").rows.size(), 3);
}

TEST_F(FunctionRace, TheHeadlineDoesNotRestOnTheSizesThatSurvived) {
  Behaviour wrong = chatty();
  wrong.wrong_from = 100'000;
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("torch", Target::gpu, wrong);
  const Results results = race("1e3..1e6");
  EXPECT_EQ(headline(results), "no verdict from 1e5 to 1e6, since torch failed: wrong result.");
  EXPECT_THAT(answer(results), HasSubstr("the GPU loses; 40x slower at 1e4."));
}

TEST_F(FunctionRace, AFunctionThatIsAlwaysWrongLeavesTheOthersTheirVerdict) {
  Behaviour wrong = chatty();
  wrong.wrong_from = 0;
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("wrong", Target::gpu, wrong);
  EXPECT_EQ(headline(race("1e3")), "no verdict at 1e3, since wrong failed: wrong result.");
  add("right", Target::gpu, chatty());
  EXPECT_EQ(headline(race("1e3")), "use the CPU at 1e3.");
}

TEST_F(FunctionRace, TheHeadlineNamesSizesThatWereSkipped) {
  add("numpy", Target::cpu, linear(0, 1e-6));
  add("torch", Target::gpu, chatty());
  EXPECT_THAT(headline(race("1e5..1e8")), HasSubstr("No verdict from 1e7 to 1e8, since"));
}

TEST_F(FunctionRace, OneThatRemembersLosesItsTimesAtEverySize) {
  Behaviour cached = linear(50e-9, 0);
  cached.remembers_from = 1000;
  add("plain", Target::cpu, linear(0, 1e-7));
  add("cached", Target::cpu, cached);
  const Results results = race("10..1e3");
  EXPECT_THAT(headline(results), HasSubstr("only plain was timed"));
  EXPECT_THAT(answer(results), HasSubstr("cached at 10: it remembers. Also at 2 more sizes."));
}

TEST_F(FunctionRace, AFailedFunctionsFirstCallIsNotCalledCompiling) {
  Behaviour wrong = linear(0.1, 0);
  wrong.wrong_from = 0;
  add("right", Target::cpu, linear(0.1, 0));
  add("wrong", Target::cpu, wrong);
  EXPECT_THAT(answer(race("10")), Not(HasSubstr("First call")));
}

TEST_F(FunctionRace, LaunchesThatGrowWithTheSizeAreNotToldToTakeMoreData) {
  Behaviour looping = chatty();
  looping.kernels_each = 9;
  add("numpy", Target::cpu, linear(0, 1e-9));
  add("qr", Target::gpu, looping);
  for (const char* sizes : {"10..1e3", "1e3"}) {
    const std::string text = answer(race(sizes));
    EXPECT_THAT(text, HasSubstr("Launches grow with the size: qr runs 9013 kernels at 1e3"));
    EXPECT_THAT(text, HasSubstr("in place of the call at net.py:7"));
    EXPECT_THAT(text, Not(HasSubstr("Launch less")));
  }
}

TEST_F(FunctionRace, OneInputHasNoSize) {
  add("numpy", Target::cpu, linear(1e-2, 0));
  add("torch", Target::gpu, chatty());
  const Results results = race("1");
  EXPECT_EQ(headline(results), "use the GPU.");
  EXPECT_THAT(answer(results), Not(HasSubstr("at 1")));
}

TEST_F(FunctionRace, InputsThatIgnoreTheSizeAreSaidTo) {
  Behaviour quick = linear(1e-3, 0);
  Behaviour slow = linear(1e-2, 0);
  quick.ignores_size = slow.ignores_size = true;
  add("slow", Target::cpu, slow);
  add("quick", Target::cpu, quick);
  const Results results = race("10..1e8");
  EXPECT_EQ(headline(results), "use quick.");
  EXPECT_THAT(answer(results), HasSubstr("make ignores its size"));
}

TEST_F(FunctionRace, ANameIsOnlyAName) {
  add("serial", Target::cpu, linear(0, 1e-8));
  add("openmp", Target::cpu, linear(0, 1e-9));
  add("plain", Target::gpu, chatty());
  add("gpu-pinned", Target::gpu, chatty());
  const std::string text = answer(race("1e3..1e7"));
  for (const char* words : {"pinned memory", "OpenMP", "one core"})
    EXPECT_THAT(text, Not(HasSubstr(words)));
  EXPECT_THAT(text, HasSubstr("On the GPU: gpu-pinned "));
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
