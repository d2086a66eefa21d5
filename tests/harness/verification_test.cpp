#include <cmath>

#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

class Verification : public FakeBench {
 protected:
  /// The one failure, having checked that it left no figure behind.
  std::string failure() {
    const Results results = go();
    EXPECT_THAT(results.rows, IsEmpty());
    EXPECT_THAT(results.first_calls, IsEmpty());
    const auto failures = skips_in(results, Status::failed);
    return failures.size() == 1 ? failures[0] : "not exactly one failure";
  }
};

TEST_F(Verification, CatchesANoOp) {
  on_cpu("serial", [](auto, auto) {});
  const std::string message = failure();
  EXPECT_THAT(message, HasSubstr("wrong result: element 0 is -nan"));
  EXPECT_THAT(message, HasSubstr("the output 'out' was never written"));
}

TEST_F(Verification, CatchesANoOpThatFollowsARightVariant) {
  on_cpu("serial", serial_work(1e-9));
  on_cpu("openmp", [](auto, auto) {});
  const Results results = go();
  EXPECT_THAT(skips_in(results, Status::failed), ElementsAre(HasSubstr("toy/f64/openmp/1000")));
  EXPECT_EQ(results.rows.size(), 1);
}

TEST_F(Verification, CatchesOneNaN) {
  on_cpu("serial", [](auto in, auto out) {
    twice(in, out);
    out[617] = NAN;
  });
  EXPECT_THAT(failure(), HasSubstr("element 617 is nan"));
}

TEST_F(Verification, CatchesAMissedLastElement) {
  selection.sizes = {100'001};
  on_cpu("serial", [](auto in, auto out) { twice(in.first(in.size() - 1), out); });
  const std::string message = failure();
  EXPECT_THAT(message, HasSubstr("element 100000 is"));
  EXPECT_THAT(
      message,
      HasSubstr("1 of the 100001 elements of 'out' was never written, from element 100000"));
}

TEST_F(Verification, CatchesAShiftByOne) {
  on_cpu("serial", [](auto in, auto out) {
    twice(in, out);
    twice(in.first(in.size() - 1), out.subspan(1));
  });
  EXPECT_THAT(failure(), HasSubstr("element 1 is"));
}

TEST_F(Verification, CatchesAVariantThatWorksOnlyOnce) {
  int calls = 0;
  on_cpu("serial", [&](auto in, auto out) {
    if (calls++ == 0) twice(in, out);
  });
  EXPECT_THAT(failure(), HasSubstr("wrong result"));
}

TEST_F(Verification, CatchesAKernelThatDoesNothing) {
  on_gpu([&](auto, auto) { gpu.launch_empty_kernel(); });
  EXPECT_THAT(failure(), HasSubstr("wrong result"));
}

TEST_F(Verification, CatchesAMissingUpload) {
  on_gpu(kernel(1e-5));
  gpu.faults().drops_uploads = true;
  EXPECT_THAT(failure(), HasSubstr("wrong result"));
}

TEST_F(Verification, CatchesAMissingDownload) {
  on_gpu(kernel(1e-5));
  gpu.faults().drops_downloads = true;
  EXPECT_THAT(failure(), HasSubstr("wrong result"));
}

TEST_F(Verification, CatchesWorkOnAnotherStreamEvenIfItIsRight) {
  on_gpu([&](auto in, auto out) {
    twice(in, out);
    kernel(1e-5)(in, out);
  });
  EXPECT_THAT(failure(), HasSubstr("it queues work on another stream"));
}

TEST_F(Verification, BlamesTheStreamForWorkThatWaitsTooLate) {
  on_gpu([&](auto in, auto out) {
    twice(in, out);
    gpu.synchronize();
  });
  EXPECT_THAT(failure(), ::testing::ContainsRegex("wrong result: element 0 .* on another stream"));
}

TEST_F(Verification, AllowsWorkElsewhereThatWaitsForTheUpload) {
  on_gpu(
      [&](auto in, auto out) {
        gpu.synchronize();
        twice(in, out);
        gpu.spend(1e-5);
      },
      Waits::maybe);
  EXPECT_THAT(go().skipped, IsEmpty());
}

TEST_F(Verification, NeverCapturesACallThatWaits) {
  on_gpu([&](auto in, auto out) {
    EXPECT_FALSE(gpu.is_capturing());
    kernel(1e-5)(in, out);
    gpu.synchronize();
  });
  EXPECT_THAT(go().skipped, IsEmpty());
}

TEST_F(Verification, CatchesWorkThatStraysOnlyAtALargerSize) {
  selection.sizes = {10, 1000};
  on_gpu([&](auto in, auto out) {
    if (in.size() > 10) twice(in, out);
    kernel(1e-5)(in, out);
  });
  EXPECT_THAT(skips_in(go(), Status::failed),
              ElementsAre(HasSubstr("cuda/1000: it queues work on another stream")));
}

TEST_F(Verification, DoesNotBlameTheStreamForAWrongKernel) {
  on_gpu([&](auto in, auto out) { gpu.launch(1e-5, [=] { std::ranges::copy(in, out.begin()); }); });
  EXPECT_THAT(failure(), Not(HasSubstr("stream")));
}

TEST_F(Verification, CatchesAForkThatIsNeverJoined) {
  on_gpu(kernel(1e-5));
  gpu.faults().leaves_a_fork = true;
  EXPECT_THAT(failure(), HasSubstr("never joins it"));
}

TEST_F(Verification, CapturesNothingIfTheStreamCheckIsOff) {
  on_gpu(kernel(1e-5));
  gpu.faults().leaves_a_fork = true;
  Workload unchecked = workload();
  unchecked.types.front().stream_check = StreamCheck::off;
  EXPECT_THAT(run_sweep({unchecked}, selection, environment).skipped, IsEmpty());
}

TEST_F(Verification, CatchesAKernelThatWritesPastTheEnd) {
  on_gpu([&](auto in, auto out) {
    gpu.launch(1e-5, [=] { twice({in.data(), in.size() + 24}, {out.data(), out.size() + 24}); });
  });
  EXPECT_THAT(failure(),
              HasSubstr("wrote past the end of 'out': to element 1000, and it has 1000"));
}

TEST_F(Verification, CatchesAWriteBeforeTheStartAndBlamesNoOtherVariant) {
  on_cpu("serial", [](auto in, auto out) {
    twice(in, out);
    *(out.data() - 2) = 0;
  });
  on_cpu("openmp", serial_work(1e-9));
  EXPECT_THAT(skips_in(go(), Status::failed),
              ElementsAre("toy/f64/serial/1000: wrote before the start of 'out': to index -2"));
}

TEST_F(Verification, CatchesAnOverrunThatBeginsWhileTiming) {
  int calls = 0;
  on_cpu("serial", [&](auto in, auto out) {
    serial_work(1e-7)(in, out);
    if (++calls > 20) *(out.data() + 1003) = 0;
  });
  const Results results = go();
  EXPECT_THAT(results.rows, IsEmpty());
  EXPECT_THAT(skips_in(results, Status::failed), ElementsAre(HasSubstr("to element 1003")));
}

TEST_F(Verification, WithoutGuardZonesAnArrayIsItsWholeAllocation) {
  environment.no_guard_zones = true;
  on_gpu(kernel(1e-5));
  EXPECT_THAT(go().skipped, IsEmpty());
  EXPECT_EQ(gpu.largest_allocation(), 1000 * sizeof(double));
}

TEST_F(Verification, CatchesAnOverrunOfScratch) {
  declarations.emplace_back([](Problem& problem, Toy) {
    problem.cpu("serial",
                calling([](std::span<int> spare) { *(spare.data() + 3) = 0; }, Scratch<int>{3}));
  });
  EXPECT_THAT(failure(), HasSubstr("past the end of its scratch memory: to byte 12"));
}

TEST_F(Verification, ChecksEverySize) {
  selection.sizes = {10, 100, 1000};
  on_cpu("serial", [&](auto in, auto out) {
    serial_work(1e-7)(in, out);
    if (in.size() == 100) out[50] += 1e-9;
  });
  const Results results = go();
  EXPECT_THAT(skips_in(results, Status::failed),
              ElementsAre(HasSubstr("serial/100: wrong result")));
  EXPECT_EQ(results.rows.size(), 2);
}

TEST(FirstMismatch, IntegersAreExactBeyondDoublePrecision) {
  constexpr std::int64_t large = std::int64_t{1} << 60;
  const std::vector<std::int64_t> got{large, large + 1};
  EXPECT_EQ(first_mismatch(std::span(got), [](std::size_t) { return large; }),
            "element 1 is 1152921504606846977, expected 1152921504606846976");
}

TEST(FirstMismatch, NaNFailsEvenWhereItIsExpected) {
  const std::vector<double> got{NAN};
  EXPECT_TRUE(first_mismatch(std::span(got), [](std::size_t) { return double{NAN}; }));
  EXPECT_TRUE(
      first_mismatch(std::span(got), [](std::size_t) { return Approximately{0, INFINITY}; }));
}

}  // namespace
}  // namespace gpubench::testing
