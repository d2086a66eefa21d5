// Several named variants on one side.
#include "src/render/json.hpp"
#include "src/render/report.hpp"
#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

using ::testing::StartsWith;

class Versions : public FakeBench {
 protected:
  Versions() {
    selection.sizes = {100, 1000, 10'000, 100'000};
    on_cpu("serial", serial_work(10e-9));
    on_cpu("blocked", [this](auto in, auto out) {
      gpu.spend(27e-6);
      serial_work(1e-9)(in, out);
    });
    add_kernel("cuda", 1e-6, 1e-9);
    add_kernel("tiled", 28e-6, 0.1e-9);
  }

 private:
  void add_kernel(const std::string& name, double fixed, double each) {
    declarations.emplace_back([=, this](Problem& problem, Toy toy) {
      const auto prepare = [=, this](Context& context) -> Call {
        return [=, this, in = context[toy.in], out = context[toy.out]] {
          kernel(fixed + (each * in.size()))(in, out);
        };
      };
      problem.variant({name, Target::gpu, prepare, Waits::never});
    });
  }
};

TEST_F(Versions, GetVerdictsAgainstEachOther) {
  const Results results = go_in_full();
  const Json crossovers = json_of(results)["gpubench"]["crossovers"];
  EXPECT_EQ(crossovers[0]["baseline"], "serial");
  EXPECT_EQ(crossovers[0]["challenger"], "blocked");
  EXPECT_NEAR(crossovers[0]["size"], 3000, 150);
  EXPECT_EQ(crossovers[1]["baseline"], "cuda");
  EXPECT_EQ(crossovers[1]["challenger"], "tiled");
  EXPECT_NEAR(crossovers[1]["size"], 30'000, 1500);
  EXPECT_EQ(crossovers[2]["challenger"], "gpu-resident");
  EXPECT_THAT(answers_report(results),
              HasSubstr("On the CPU: blocked beats one core from 3900 (break-even: 2900 to 3200)"));
  EXPECT_THAT(answers_report(results), HasSubstr("On the GPU: tiled beats cuda from 4.0e4"));
}

TEST_F(Versions, OfThreeOrMoreTheHeadlineNamesTheBestOverEachRange) {
  on_cpu("twin", serial_work(10e-9));
  selection.all_variants = false;
  selection.variants = {"serial", "twin", "blocked"};
  EXPECT_THAT(
      answers_report(go_in_full()),
      StartsWith("toy f64: use serial or twin from 100 to 3900 and blocked from 3900 to 1e5."));
}

TEST_F(Versions, NoVerdictRestsOnSizesBeyondAFailure) {
  on_cpu("gappy", [this](auto in, auto out) {
    if (in.size() == 1000) throw std::runtime_error("no");
    serial_work(in.size() < 1000 ? 30e-9 : 1e-9)(in, out);
  });
  selection.all_variants = false;
  selection.variants = {"serial", "gappy"};
  const Json own = json_of(go_in_full())["gpubench"];
  EXPECT_THAT(own["answers"][0]["headline"].get<std::string>(), HasSubstr("no verdict at 1e3"));
  EXPECT_EQ(own["crossovers"][0]["verdict"], "never");
  EXPECT_EQ(own["crossovers"][0]["standings"].size(), 1);
}

TEST_F(Versions, AreSaidToBeLeftOutUnlessTheUserChose) {
  selection.all_variants = false;
  EXPECT_THAT(
      plan_for({workload()}, config()).notices,
      ElementsAre("toy: blocked and tiled are left out; --variants=all runs every variant"));
  selection.variants = {"serial"};
  EXPECT_THAT(plan_for({workload()}, config()).notices, IsEmpty());
  EXPECT_THAT(plan_for(registered_workloads(), {.selection = {.filter = "histc"}}).notices,
              IsEmpty());
}

}  // namespace
}  // namespace gpubench::testing
