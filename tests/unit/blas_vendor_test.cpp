#include "libraries/blas_vendor.hpp"

#include <cstdlib>

#include "gpubench/simd.hpp"
#include "src/host/threads.hpp"
#include "tests/support/bench.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): one thread
namespace gpubench::testing {
namespace {

class OpenBlasKernels : public ::testing::Test {
 protected:
  void SetUp() override {
    if (supported_simd() == Simd::baseline) GTEST_SKIP() << "needs a CPU with AVX2";
    TearDown();
  }
  void TearDown() override {
    for (const char* name : {"OPENBLAS_CORETYPE", "FAKE_CONFIG", "FAKE_CORE", "FAKE_NO_THREADS"})
      unsetenv(name);
  }

  static LibraryReport report_of(const char* path = FAKE_OPENBLAS) {
    const libraries::BlasVendor vendor(path);
    LibraryReport report = vendor.report();
    libraries::SharedLibrary(vendor.library()).unload();
    return report;
  }

  TeamSize team{4};

  static std::string best() { return supported_simd() == Simd::avx512 ? "SkylakeX" : "Haswell"; }
};

TEST_F(OpenBlasKernels, OldOnesAreReplaced) {
  const LibraryReport report = report_of();
  EXPECT_EQ(report.version, "OpenBLAS 0.3.21");
  EXPECT_EQ(report.kernel, best() + " in place of its Prescott");
  EXPECT_EQ(report.doubt, "");
  EXPECT_EQ(std::getenv("OPENBLAS_CORETYPE"), nullptr);
}

TEST_F(OpenBlasKernels, TheUsersChoiceStandsWithAWarning) {
  setenv("OPENBLAS_CORETYPE", "NEHALEM", 1);
  const LibraryReport report = report_of();
  EXPECT_EQ(report.kernel, "NEHALEM");
  EXPECT_THAT(report.doubt, HasSubstr("unset OPENBLAS_CORETYPE, or set it to " + best()));
}

TEST_F(OpenBlasKernels, ABuildForOneOldCpuGetsAWarning) {
  setenv("FAKE_CONFIG", "OpenBLAS 0.3.21", 1);
  const LibraryReport report = report_of();
  EXPECT_EQ(report.kernel, "Prescott");
  EXPECT_THAT(report.doubt, HasSubstr("built with DYNAMIC_ARCH"));
}

TEST_F(OpenBlasKernels, NewOnesAreLeftAlone) {
  setenv("FAKE_CORE", "SapphireRapids", 1);
  EXPECT_EQ(report_of().kernel, "SapphireRapids");
  EXPECT_EQ(report_of().doubt, "");
  setenv("FAKE_NO_THREADS", "1", 1);
  EXPECT_THAT(report_of().doubt, HasSubstr("has no threads"));
}

TEST_F(OpenBlasKernels, TheThreadCountIsReadBack) {
  EXPECT_EQ(report_of().threads, 4);
  const TeamSize many(128);
  EXPECT_EQ(report_of().threads, 64);
  EXPECT_THAT(report_of().doubt, HasSubstr("only 64 of the 128 threads"));
}

TEST_F(OpenBlasKernels, AnUnknownLibraryIsDoubted) {
  EXPECT_THAT(report_of(FAKE_NVML).doubt, HasSubstr("install libopenblas-dev"));
  EXPECT_THROW(report_of("libnone.so.1"), Unavailable);
}

}  // namespace
}  // namespace gpubench::testing
// NOLINTEND(concurrency-mt-unsafe)
