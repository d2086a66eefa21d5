#include "tests/support/fake_bench.hpp"

namespace gpubench::testing {
namespace {

class TransferModes : public FakeBench {
 protected:
  TransferModes() {
    selection.sizes = {4'000'003};
    selection.row_filter = "total";
    environment.sampling = {.warm_up = 0, .exact_samples = 1};
  }

  /// Chunks leave out their last `lost` elements.
  void declare_streamed(std::size_t lost = 0) {
    declarations.emplace_back([=, this](Problem& problem, Toy toy) {
      const auto chunks = [=, this](Context& context) -> LaunchPieces {
        return [=, this, in = context[toy.in], out = context[toy.out]](std::size_t begin,
                                                                       std::size_t end) {
          kernel(1e-6)(in.subspan(begin, end - begin - lost), out.subspan(begin));
        };
      };
      const auto whole = [=, this](Context& context) -> Call {
        return [this, in = context[toy.in], out = context[toy.out]] { kernel(1e-6)(in, out); };
      };
      problem.streams(toy.in, toy.out);
      problem.variant({"cuda", Target::gpu, whole, Waits::never, chunks});
    });
  }
};

TEST_F(TransferModes, OverlapRunsBothCopiesAtOnce) {
  selection.transfers = {Transfer::pinned, Transfer::overlap};
  declare_streamed();
  const Results results = go();
  const double one_after_another =
      measured(results, "toy/f64/cuda/4000003/total/transfer:pinned").time.median;
  const double overlapped =
      measured(results, "toy/f64/cuda/4000003/total/transfer:overlap").time.median;
  EXPECT_GT(overlapped, 0.5 * one_after_another);
  EXPECT_LT(overlapped, 0.6 * one_after_another);
}

TEST_F(TransferModes, OverlapIsVerifiedOnItsOwn) {
  selection.transfers = {Transfer::pinned, Transfer::overlap, Transfer::mapped, Transfer::pageable};
  declare_streamed(1);
  EXPECT_THAT(skips_in(go(), Status::failed), ElementsAre(HasSubstr("wrong result")));
}

TEST_F(TransferModes, ThePlainCallIsVerifiedWhenOnlyOverlapCopies) {
  selection.transfers = {Transfer::overlap};
  selection.row_filter = "compute|total";
  declare_streamed();
  declarations.emplace_back([](Problem& problem, Toy) {
    Variant idle = problem.declared().variants.back();
    idle.name = "cuda-naive";
    idle.prepare = [](Context&) -> Call { return [] {}; };
    problem.variant(idle);
  });
  EXPECT_THAT(skips_in(go(), Status::failed),
              ElementsAre(HasSubstr("cuda-naive/4000003: wrong result")));
}

TEST_F(TransferModes, LanesThatDoNotWaitForEachOtherAreCaught) {
  selection.transfers = {Transfer::overlap};
  declare_streamed();
  gpu.faults().ignores_order = true;
  EXPECT_THAT(skips_in(go(), Status::failed), ElementsAre(HasSubstr("wrong result")));
}

TEST_F(TransferModes, MappedCopiesNothing) {
  selection.transfers = {Transfer::mapped};
  declare_streamed();
  gpu.faults().drops_uploads = gpu.faults().drops_downloads = true;
  EXPECT_NEAR(measured(go(), "toy/f64/cuda/4000003/total/transfer:mapped").time.median,
              FakeDevice::launch_cost + 1e-6, 1e-12);
}

TEST_F(TransferModes, AWorkloadThatCannotBeSplitSaysWhyAndRunsTheRest) {
  selection.transfers = {Transfer::pinned, Transfer::overlap};
  on_gpu(kernel(1e-6));
  declarations.emplace_back([](Problem& problem, Toy) { problem.cannot_split("it is one lump"); });
  const Results results = go();
  EXPECT_THAT(skips_in(results, Status::skipped),
              ElementsAre(HasSubstr("cannot be split: it is one lump")));
  ASSERT_EQ(results.rows.size(), 1);
  EXPECT_EQ(results.rows[0].id.transfer, Transfer::pinned);
}

}  // namespace
}  // namespace gpubench::testing
