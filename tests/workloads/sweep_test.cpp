#include <set>

#include "tests/workloads/sides.hpp"

namespace gpubench::testing {
namespace {

using Sweep = OnEachSide;

TEST_P(Sweep, EveryWorkloadAndTypeAtAwkwardSizes) {
  std::set<std::size_t> sizes{1,   2,    3,    17,   63,    64,    65,     255,
                              257, 1023, 1025, 4097, 16384, 16385, 100'003};
  for (const std::size_t order : {3, 7, 31, 33, 63, 65, 127, 129}) sizes.insert(order * order);
  verify({.sizes = {sizes.begin(), sizes.end()},
          .all_dtypes = true,
          .params = {{"planner", "estimate"}}});
}

TEST_P(Sweep, EverySettingOfTheElementwiseWorkloads) {
  verify(
      {.filter = "ufunc|random|intensity|entropy",
       .sizes = {5, 4099},
       .all_dtypes = true,
       .params = {{"op", "exp,sin,sqrt,add"}, {"dist", "uniform,normal"}, {"ops", "1,2,17,65536"}},
       .seed = 0x123456789abc});
}

TEST_P(Sweep, ResultsTooLargeForTheCache) {
  const std::size_t size = 17'000'003;
  verify({.filter = "ufunc|random|intensity",
          .sizes = {size},
          .dtypes = {DType::f32},
          .params = {{"op", "add,exp"}, {"ops", "3"}}});
  verify({.filter = "smallgemm", .sizes = {size / 4}, .variants = {"serial", "openmp", "cuda"}});
}

TEST_P(Sweep, ChaseWithFewAndManyLists) {
  verify({.filter = "chase",
          .sizes = {1, 100, 70'001},
          .all_dtypes = true,
          .params = {{"chains", "2,63,64,65,193,1e4,1e6"}}});
}

TEST_P(Sweep, FftconvInOneBlockAndInMany) {
  verify({.filter = "fftconv",
          .sizes = {1, 1000, 2049, 300'007},
          .all_dtypes = true,
          .params = {{"taps", "1,2,255,1025,20011"}, {"planner", "estimate"}}});
  verify({.filter = "fftconv",
          .sizes = {40'009},
          .all_dtypes = true,
          .params = {{"taps", "30011"}, {"planner", "estimate"}}});
}

TEST_P(Sweep, TallAndWideMatrices) {
  verify({.filter = "^gemv|^lu",
          .sizes = {1, 700, 70'001},
          .all_dtypes = true,
          .params = {{"columns", "1,3,64,5003"}}});
  verify({.filter = "^gemm",
          .sizes = {1, 700, 70'001},
          .all_dtypes = true,
          .params = {{"columns", "1,3,257"}, {"b_columns", "1,64,301"}}});
}

TEST_P(Sweep, FftOfEachRow) {
  verify({.filter = "^fft$",
          .sizes = {1, 1024, 30'011},
          .all_dtypes = true,
          .params = {{"batch", "2,7,256"}, {"planner", "estimate"}}});
}

TEST_P(Sweep, SortWithEachDistribution) {
  verify({.filter = "sort",
          .sizes = {2, 513, 70'001, 1'200'007},
          .all_dtypes = true,
          .params = {{"dist", "uniform,sorted,few"}}});
}

TEST_P(Sweep, ScanOverManyBlocks) {
  verify({.filter = "scan", .sizes = {65'536, 65'537, 2'500'009}, .all_dtypes = true});
  verify({.filter = "scan", .sizes = {17'000'003}, .dtypes = {DType::f32}});
}

TEST_P(Sweep, SpmvWithShortAndLongRows) {
  verify({.filter = "spmv",
          .sizes = {1, 7, 1001, 300'007},
          .all_dtypes = true,
          .params = {{"per_row", "1,3,64,1e6"}, {"pattern", "banded,random,skewed"}}});
}

TEST_P(Sweep, SolveAtOrdersAroundEachWidth) {
  verify({.filter = "solve",
          .sizes = {1, 1000, 200'003},
          .all_dtypes = true,
          .params = {{"order", "1,2,3,4,5,9,16,17,31,32"}}});
}

TEST_P(Sweep, PlansThatOverwriteTheirArrays) {
  verify({.filter = "fft",
          .sizes = {7},
          .all_dtypes = true,
          .params = {{"taps", "5"}, {"planner", "measure,patient"}}});
}

TEST_P(Sweep, SizesThatFillTheGpuAndSplitIntoChunks) {
  verify({.filter = "fill|histc|axpy|entropy", .sizes = {2'500'009}, .all_dtypes = true});
  verify({.filter = "histc", .sizes = {2'500'009}, .all_dtypes = true, .params = {{"max", "256"}}});
  verify({.filter = "^conv", .sizes = {700'001}, .all_dtypes = true, .params = {{"taps", "77"}}});
  verify(
      {.filter = "^conv", .sizes = {1'900'003}, .all_dtypes = true, .params = {{"taps", "131"}}});
}

TEST_P(Sweep, HistcWithFewAndManyBins) {
  for (const char* bins : {"1", "7", "1024", "1025", "20000", "70000"}) {
    verify({.filter = "histc",
            .sizes = {5, 20'011, 1'400'003},
            .all_dtypes = true,
            .params = {{"bins", bins}}});
  }
}

TEST_P(Sweep, HistcWithTheMostBins) {
  verify({.filter = "histc",
          .sizes = {100'003},
          .dtypes = {DType::f32, DType::u8},
          .variants = {"serial", "openmp", "cuda"},
          .params = {{"bins", "2^24"}}});
}

TEST_P(Sweep, HistcWithEachDistributionAndRange) {
  for (const char* dist : {"uniform", "normal", "constant"}) {
    for (const auto& [min, max] :
         {std::pair{"0", "0"}, {"0", "128"}, {"-3", "200"}, {"300", "400"}}) {
      verify({.filter = "histc",
              .sizes = {100, 70'001},
              .all_dtypes = true,
              .params = {{"dist", dist}, {"min", min}, {"max", max}}});
    }
  }
}

TEST_P(Sweep, ConvWithEitherInputTheLonger) {
  for (const char* taps : {"1", "2", "7", "9", "33", "129", "513", "1025", "5003"}) {
    verify({.filter = "^conv",
            .sizes = {1, 8, 1000, 9001},
            .all_dtypes = true,
            .params = {{"taps", taps}}});
  }
  verify({.filter = "^conv", .sizes = {300}, .all_dtypes = true, .params = {{"taps", "600001"}}});
  verify({.filter = "^conv", .sizes = {20'011}, .all_dtypes = true, .params = {{"taps", "30011"}}});
}

GPUBENCH_ON_EACH_SIDE(Sweep);

}  // namespace
}  // namespace gpubench::testing
