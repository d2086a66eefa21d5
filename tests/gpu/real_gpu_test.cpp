#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "tests/gpu/known_kernels.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

class RealGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (real_gpu() == nullptr) GTEST_SKIP() << "needs a GPU";
  }
};

TEST_F(RealGpu, ComputeMatchesAKernelOfKnownDuration) {
  for (const std::uint64_t nanoseconds : {10'000, 100'000, 1'000'000, 10'000'000}) {
    const Results results =
        run_sweep({spinning_workload(nanoseconds)}, {.row_filter = "compute", .sizes = {32}},
                  {.gpu = real_gpu()});
    const auto known = static_cast<double>(nanoseconds);
    const double found = measured(results, "toy/f64/cuda/32/compute").time.median * 1e9;
    std::cout << "a kernel of " << nanoseconds << " ns measured " << std::llround(found) << " ns\n";
    EXPECT_NEAR(found, known, std::max(0.02 * known, 2000.0));
  }
}

TEST_F(RealGpu, ALongConvolutionIsSplitAndStillRight) {
  Environment environment = quick_environment(real_gpu());
  environment.max_launch_time = 2e-3;
  const Results results = run_sweep(registered_workloads(),
                                    {.filter = "conv",
                                     .row_filter = "compute",
                                     .sizes = {705'830},
                                     .params = {{"taps", "794029"}}},
                                    environment);
  const auto compute = measured(results, "conv/f64/cuda/705830/compute/taps:794029");
  EXPECT_GT(compute.launches.value_or(Launches{}).count, 4);
}

TEST_F(RealGpu, RecordsItsArchitectureAndLink) {
  const Results results =
      run_sweep({spinning_workload(0)}, {.sizes = {10}}, quick_environment(real_gpu()));
  const GpuInfo gpu = results.machine.gpu.value_or(GpuInfo{});
  EXPECT_GE(gpu.compiled_for, 60);
  EXPECT_LE(gpu.compiled_for, std::lround(10 * std::stod(gpu.compute_capability)));
  EXPECT_LE(gpu.state.link_generation, gpu.state.max_link_generation);
}

TEST_F(RealGpu, AFailedLaunchFailsOnlyItsPoint) {
  // A block cannot have 2000 threads.
  const Results results =
      run_sweep({spinning_workload(0)}, {.sizes = {10, 2000}}, quick_environment(real_gpu()));
  EXPECT_THAT(skips_in(results, Status::failed), ElementsAre(HasSubstr("cuda/2000: CUDA error")));
  EXPECT_EQ(results.rows.size(), 9);
  EXPECT_TRUE(real_gpu()->recover());
}

TEST_F(RealGpu, AFilterOfStructsDownloadsWhatItKept) {
  const Results results =
      run_sweep({filtering_workload()}, {.sizes = {1, 100'001}}, quick_environment(real_gpu()));
  EXPECT_THAT(skips_in(results, Status::failed), IsEmpty());
  EXPECT_EQ(row_named(results, "own/struct/cuda/100001/d2h/transfer:pinned").demand.output_bytes,
            (10'001 * 8) + 8);
}

TEST_F(RealGpu, AnInputThatIsUsedUpIsRestored) {
  const Results results =
      run_sweep({consuming_workload(50'000'000)}, {.row_filter = "resident", .sizes = {1}},
                quick_environment(real_gpu()));
  EXPECT_TRUE(row_named(results, "own/i32/cuda/1/resident").demand.consumes_input);
  EXPECT_GT(measured(results, "own/i32/cuda/1/resident").time.median, 0.049);
}

TEST_F(RealGpu, TheBuiltInWorkloadsKeepToTheirStream) {
  std::vector<Workload> workloads = registered_workloads();
  std::erase_if(workloads, [](const Workload& one) { return one.name == "lu"; });  // it waits
  for (Workload& workload : workloads) workload.types.front().stream_check = StreamCheck::on;
  const Results results = run_sweep(workloads, {.row_filter = "compute", .sizes = {4096}},
                                    quick_environment(real_gpu()));
  EXPECT_THAT(skips_in(results, Status::failed), IsEmpty());
  EXPECT_FALSE(results.rows.empty());
}

// NOLINTNEXTLINE(misc-multiple-inheritance): how GoogleTest gives a fixture a parameter
class EachWay : public RealGpu, public ::testing::WithParamInterface<Way> {};

TEST_P(EachWay, StagesEveryWorkloadRightAtAwkwardSizes) {
  Environment environment = quick_environment(real_gpu());
  environment.preferred_way = GetParam();
  const bool is_short = GetParam() == Way::mapped || GetParam() == Way::copy_kernel;
  const Results results = run_sweep(registered_workloads(),
                                    {.row_filter = "staged",
                                     .sizes = {1, 1025, is_short ? 100'003U : 2'500'009U},
                                     .all_dtypes = is_short,
                                     .params = {{"max", "256"}, {"chains", "1e4"}}},
                                    environment);
  EXPECT_THAT(skips_in(results, Status::failed), IsEmpty());
  const auto way_of = [](const Row& row) {
    return row.repetitions[0].tuning.value_or(Tuning{}).way;
  };
  EXPECT_GE(std::ranges::count(results.rows, GetParam(), way_of), 6);
}

INSTANTIATE_TEST_SUITE_P(, EachWay,
                         ::testing::Values(Way::slots, Way::pipeline, Way::copy_kernel,
                                           Way::mapped));

// In a process of its own, as this error lasts until the process ends.
TEST_F(RealGpu, AnIllegalAddressKeepsFinishedPoints) {
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";  // GTEST_FLAG_SET needs 1.12
  const auto crash_and_report = [] {
    const Results results =
        run_sweep({crashing_workload()}, {.sizes = {10, 100, 200}}, quick_environment(real_gpu()));
    for (const std::string& skip : skips_in(results, Status::failed)) std::cerr << skip << "; ";
    std::_Exit(static_cast<int>(results.rows.size()));
  };
  EXPECT_EXIT(crash_and_report(), ::testing::ExitedWithCode(9),
              "cuda/100: CUDA error 700.*cuda/200: not run");
}

}  // namespace
}  // namespace gpubench::testing
