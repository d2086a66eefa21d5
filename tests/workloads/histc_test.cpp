#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>

#include "common/histc_rules.hpp"
#include "src/io/npy.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/workloads/sides.hpp"

namespace gpubench::testing {
namespace {

using Counts = std::map<std::size_t, std::int64_t>;

constexpr float inf = INFINITY;
constexpr float nan = NAN;

class Histc : public OnEachSide {
 protected:
  template <class T>
  Selection with(const std::vector<T>& values, int bins, double min, double max) {
    const auto path = folder_.path() / "values.npy";
    write_npy(path, {.type = npy_type_of(dtype_of<T>()), .shape = {values.size()}},
              std::as_bytes(std::span(values)));
    return {.filter = "histc",
            .params = {{"bins", fmt::to_string(bins)},
                       {"min", fmt::to_string(min)},
                       {"max", fmt::to_string(max)}},
            .inputs = {path}};
  }

  /// Every variant must give these counts, and so must the reference that verifies them.
  template <class T = float>
  void expect(const std::vector<T>& values, int bins, double min, double max,
              const Counts& expected) {
    verify(with(values, bins, min, max),
           [&](const Point& point, const Arrays&, const Arrays& results) {
             const auto counts = view_as<std::int64_t>(results.bytes(1));
             Counts got;
             for (std::size_t bin = 0; bin < counts.size(); ++bin) {
               if (counts[bin] != 0) got[bin] = counts[bin];
             }
             EXPECT_EQ(got, expected) << name_of(point.id);
           });
  }

  template <class T = float>
  std::string refusal(const std::vector<T>& values, int bins, double min, double max) {
    return input_error_of([&] { verify(with(values, bins, min, max)); });
  }

 private:
  ScratchFolder folder_;
};

// The answers are those of PyTorch 2.10 on the CPU.
TEST_P(Histc, AgreesWithPyTorch) {
  expect({4, 4, 5, 6, 6, 12, 12}, 8, 4, 12, {{0, 2}, {1, 1}, {2, 2}, {7, 2}});
  expect({1, 40}, 40, 0, 0, {{0, 1}, {39, 1}});
  expect({3}, 95, 0, 19, {{15, 1}});
  expect({7}, 62, 0, 14, {{31, 1}});
  expect({2, 5, 7, 2, 3, 0, 11, 500}, 7, 0, 12, {{0, 1}, {1, 3}, {2, 1}, {4, 1}, {6, 1}});
  expect({2, 2, 2}, 4, 0, 0, {{2, 3}});
  expect({1, 2, 3, 4}, 3, 5, 5, {{0, 1}, {1, 1}, {2, 2}});
  expect({nan, inf, -inf, -2, 0, 6, 7}, 3, 0, 6, {{0, 1}, {2, 1}});
}

TEST_P(Histc, RefusesWhatHasNoRange) {
  EXPECT_THAT(refusal({1, inf}, 2, 0, 0), HasSubstr("range not finite"));
  EXPECT_THAT(refusal({1, nan}, 2, 0, 0), HasSubstr("range not finite"));
  EXPECT_THAT(refusal({1, 2}, 2, 3, 1), HasSubstr("max below min"));
  EXPECT_THAT(refusal({-3e38F, 3e38F}, 2, 0, 0), HasSubstr("overflows f32"));
  EXPECT_THAT(refusal({1}, 2, 1, 1 + 1e-12), HasSubstr("one value in f32"));
  EXPECT_THAT(refusal<std::uint8_t>({1}, 2, 0.5, 9), HasSubstr("whole numbers"));
}

TEST_P(Histc, CountsBeyondAFloatsPrecision) {
  expect(std::vector<float>(20'000'000, 7), 4, 0, 0, {{2, 20'000'000}});
}

TEST_P(Histc, WidensOneLargeValueByAStep) { expect({1e20F, 1e20F}, 4, 0, 0, {{2, 2}}); }

TEST_P(Histc, TakesNegativeTinyAndHugeRanges) {
  expect({-4, -3, -0.0F, 0}, 4, 0, 0, {{0, 1}, {1, 1}, {3, 2}});
  expect({0, 0x1p-142F, 0x1p-140F}, 4, 0, 0, {{0, 1}, {1, 1}, {3, 1}});
  expect({0, 0x1p100F, 0x1p102F}, 4, 0, 0, {{0, 1}, {1, 1}, {3, 1}});
}

TEST_P(Histc, BinsBytesInIntegers) {
  expect<std::uint8_t>({0, 85, 170, 254, 255}, 3, 0, 0, {{0, 1}, {1, 1}, {2, 3}});
  expect<std::uint8_t>({255, 255}, 4, 0, 0, {{2, 2}});
}

template <class T>
std::vector<T> values_around_edges(T min, T max, int bins) {
  std::vector<T> values;
  for (int edge = 0; edge <= bins; ++edge) {
    T value = min + ((max - min) * static_cast<T>(edge) / static_cast<T>(bins));
    for (int step = 0; step < 3; ++step) value = std::nextafter(value, min);
    for (int step = 0; step < 7; ++step, value = std::nextafter(value, max))
      values.push_back(std::clamp(value, min, max));
  }
  return values;
}

TEST_P(Histc, PutsValuesAtEveryEdgeWhereTheFormulaDoes) {
  for (const int bins : {95, 256, 3001}) {
    verify(with(values_around_edges(-1.7F, 19.3F, bins), bins, 0, 0));
    verify(with(values_around_edges(0.1, 7.3, bins), bins, 0.1, 7.3));
  }
}

TEST_P(Histc, ALongInputHasTheSameEdgesAndIgnoresTheSameValues) {
  for (const int bins : {1, 95, 256}) {
    std::vector<float> values;
    while (values.size() < 300'000)
      std::ranges::copy(values_around_edges(-1.7F, 19.3F, bins), std::back_inserter(values));
    verify(with(values, bins, 0, 0));
    for (std::size_t k = 0; k < values.size(); k += 7)
      values[k] = std::array{nan, inf, -inf}[k % 3];
    verify(with(values, bins, 2, 11));
    verify(with(std::vector<double>(values.begin(), values.end()), bins, 2, 11));
  }
}

GPUBENCH_ON_EACH_SIDE(Histc);

template <class T>
void expect_fused_bins_equal_divided_ones() {
  for (std::uint64_t trial = 0; trial < 4000; ++trial) {
    const auto draw = [&](std::uint64_t index) { return Random(trial, index); };
    const auto scale = static_cast<T>(std::exp2(draw(0).between(-55, 55)));
    const T min = trial % 2 == 0 ? 0 : scale * static_cast<T>(draw(1).between(-2, 2));
    // A width just under a power of two has the least exact reciprocal.
    const T width =
        trial % 4 == 0 ? std::nextafter(std::exp2(std::round(std::log2(scale))), T{0}) : scale;
    const histc_rules::Range<T> range{min, min + width};
    const auto bins = static_cast<int>(1 + draw(2).below(500));
    const histc_rules::FusedBinner<T> fused(range, bins);
    ASSERT_TRUE(fused.suits(range));
    for (const T value : values_around_edges(range.min, range.max, bins)) {
      ASSERT_EQ(fused(value), bin_of(value, range, bins))
          << "trial " << trial << ", value " << value;
    }
  }
}

TEST(FusedBinner, GivesTheBinsOfDivision) {
  expect_fused_bins_equal_divided_ones<float>();
  expect_fused_bins_equal_divided_ones<double>();
}

}  // namespace
}  // namespace gpubench::testing
