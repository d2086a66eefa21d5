// Each workload's check must be able to fail.
#include <algorithm>
#include <bit>
#include <complex>
#include <numeric>

#include "reference/lists.hpp"
#include "reference/philox.hpp"
#include "reference/products.hpp"
#include "reference/rounded_product.hpp"
#include "reference/sort.hpp"
#include "reference/spectrum.hpp"
#include "reference/systems.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

/// By 2% of itself and of 1, or for an integer by 1.
void spoil(const BufferSpec& buffer, std::span<std::byte> bytes, double where) {
  visit_dtype(buffer.dtype, [&]<class T>(T) {
    const auto values = view_as<T>(bytes);
    T& value = values[static_cast<std::size_t>(where * (values.size() - 1))];
    if constexpr (std::is_integral_v<T>) {
      value ^= 1;
    } else {
      value = static_cast<T>((1.02 * value) + std::copysign(0.02, 1.0 * value));
    }
  });
}

TEST(Checks, RectangularOnesSeeEveryElement) {
  const std::vector<double> tall{1, 2, 4, 3, 5, 2};  // three rows, column by column
  const std::vector<double> factors{4, 0.5, 0.25, 2, 4, 0.625};
  const std::vector<double> product{11, 6,  20, 19, 14,
                                    40, 15, 14, 36};  // of 3x2 and 2x3, in C order
  const std::vector<double> b{1, 2, 4, 5, 2, 8};
  const reference::ProductCheck<double> check(reference::Errors::cancel, 2, tall, b);
  const auto spoilt = [](std::vector<double> values, std::size_t k) {
    values[k] *= 1.01;
    return values;
  };
  EXPECT_EQ(reference::check_lu<double>(3, tall, factors, std::vector{3, 2}), std::nullopt);
  for (std::size_t k = 0; k < factors.size(); ++k)
    EXPECT_NE(reference::check_lu<double>(3, tall, spoilt(factors, k), std::vector{3, 2}),
              std::nullopt);
  EXPECT_EQ(check(product), std::nullopt);
  for (std::size_t k = 0; k < product.size(); ++k)
    EXPECT_NE(check(spoilt(product, k)), std::nullopt);
}

TEST(Checks, EveryWorkloadNoticesOneWrongElementInAnyResult) {
  std::set<std::string> seen;
  const auto try_spoiling = [&](const Point& point, const Arrays& inputs, const Arrays& results) {
    const Declaration& declared = point.instance->declared;
    const Check check = declared.reference.prepare(inputs);
    EXPECT_EQ(check(results), std::nullopt);
    for (std::size_t index = 0; index < declared.buffers.size(); ++index) {
      if (!is_written(declared.buffers[index])) continue;
      const auto bytes = results.bytes(index);
      const std::vector right(bytes.begin(), bytes.end());
      for (const double where : {0.0, 0.37, 1.0}) {
        spoil(declared.buffers[index], bytes, where);
        EXPECT_NE(check(results), std::nullopt) << name_of(point.id) << " at " << where;
        std::ranges::copy(right, bytes.begin());
      }
    }
    seen.insert(point.id.series.workload);
  };
  const Results results = run_sweep(registered_workloads(),
                                    {.sizes = {10, 3000},
                                     .all_dtypes = true,
                                     .variants = {"serial"},
                                     .params = {{"planner", "estimate"}}},
                                    quick_environment(), {}, try_spoiling);
  for (const Skipped& gap : results.skipped) seen.insert(gap.point.series.workload);
  EXPECT_EQ(seen.size(), registered_workloads().size());
}

std::vector<float> random_floats(std::size_t size, std::uint64_t seed) {
  std::vector<float> values(size);
  for (std::size_t k = 0; k < size; ++k)
    values[k] = static_cast<float>(Random(seed, k).between(-1, 1));
  return values;
}

/// Of order 300, with each factor and each partial sum passed through a function.
template <class T, class Factor, class Sum>
Mismatch check_product(reference::Errors errors, double factor_epsilon, Factor factor, Sum partial,
                       float last_error = 0) {
  constexpr std::size_t order = 300;
  const auto matrix = [](std::uint64_t seed) {
    const auto values = random_floats(order * order, seed);
    return std::vector<T>(values.begin(), values.end());
  };
  const auto a = matrix(1);
  const auto b = matrix(2);
  std::vector<T> c;
  for (std::size_t k = 0; k < a.size(); ++k) {
    float sum = k + 1 == a.size() ? last_error : 0;
    for (std::size_t j = 0; j < order; ++j)
      sum = partial(sum +
                    (factor(a[(k / order * order) + j]) * factor(b[(j * order) + (k % order)])));
    c.emplace_back(sum);
  }
  return reference::RoundedProductCheck<T>(errors, factor_epsilon, order, a, b)(c);
}

TEST(Checks, AProductIsHeldToItsOwnPrecision) {
  using reference::tf32_epsilon;
  const auto exact = [](float value) { return value; };
  const auto f16 = [](float value) -> float { return Float16(value); };
  const auto bf16 = [](float value) -> float { return Bfloat16(value); };
  const auto cut_to_tf32 = [](float value) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xffffe000);
  };
  for (const auto errors : {reference::Errors::cancel, reference::Errors::worst_case}) {
    EXPECT_EQ(check_product<Float16>(errors, 0, exact, exact), std::nullopt);
    EXPECT_NE(check_product<Float16>(errors, 0, exact, f16), std::nullopt);
    EXPECT_NE(check_product<Float16>(errors, 0, bf16, exact), std::nullopt);
    EXPECT_EQ(check_product<Bfloat16>(errors, 0, exact, exact), std::nullopt);
    EXPECT_NE(check_product<Bfloat16>(errors, 0, exact, bf16), std::nullopt);
    EXPECT_NE(check_product<Bfloat16>(errors, 0, exact, exact, 0.3F), std::nullopt);
    EXPECT_EQ(check_product<float>(errors, tf32_epsilon, cut_to_tf32, exact), std::nullopt);
    EXPECT_NE(check_product<float>(errors, tf32_epsilon, exact, exact, 1), std::nullopt);
  }
  EXPECT_NE(check_product<float>(reference::Errors::cancel, tf32_epsilon, bf16, exact),
            std::nullopt);
}

TEST(Checks, SortedKeysMustBeTheInputsInOrder) {
  const auto hashes = reference::sum_of_hashes<float>(std::vector{2.F, -0.F, 2.F, 1.F});
  const auto check = [=](const std::vector<float>& keys) {
    return reference::check_sorted<float>(keys, hashes);
  };
  EXPECT_EQ(check({0, 1, 2, 2}), std::nullopt);
  EXPECT_EQ(check({0, 2, 1, 2}), "element 2 is 1, after 2");
  EXPECT_EQ(check({0, 1, 1, 2}), "the keys are not those of the input");
}

TEST(Checks, ASystemSolvedWithoutPivotingIsWrong) {
  const std::vector a{1e-20, 1.0, 1.0, 1.0};
  const std::vector b{1.0, 2.0};
  EXPECT_EQ(reference::check_solutions<double>(a, b, std::vector{1.0, 1.0}), std::nullopt);
  EXPECT_NE(reference::check_solutions<double>(a, b, std::vector{0.0, 1.0}), std::nullopt);
}

TEST(Checks, AProductInTf32IsWrong) {
  constexpr std::size_t order = 500;
  const auto a = random_floats(order * order, 1);
  const auto b = random_floats(order * order, 2);
  const auto product = [&](std::uint32_t dropped_bit) {
    const auto rounded = [=](float value) {
      return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + (dropped_bit / 2)) &
                                  -dropped_bit);
    };
    std::vector<float> c(order * order);
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < order; ++j)
        c[(i / order * order) + j] += rounded(a[i]) * rounded(b[(i % order * order) + j]);
    }
    return c;
  };
  const reference::ProductCheck<float> check(reference::Errors::cancel, order, a, b);
  EXPECT_EQ(check(product(1)), std::nullopt);
  EXPECT_NE(check(product(1 << 13)), std::nullopt);
}

TEST(Checks, LuWithoutPivotingIsWrongThoughItsProductIsRight) {
  const std::vector<double> a{1, 4, 2, 2};  // column by column
  EXPECT_EQ(reference::check_lu<double>(2, a, std::vector{4.0, 0.25, 2.0, 1.5}, std::vector{2, 2}),
            std::nullopt);
  EXPECT_THAT(reference::check_lu<double>(2, a, std::vector{1.0, 4.0, 2.0, -6.0}, std::vector{1, 2})
                  .value_or(""),
              HasSubstr("L[1][0] is 4"));
}

TEST(Checks, LuAllowsForPivotGrowthAndStillSeesAWrongEntry) {
  constexpr std::size_t order = 40;  // Wilkinson's matrix, whose last column doubles in each step
  std::vector<float> a(order * order);
  std::vector<std::int32_t> pivots(order);
  for (std::size_t k = 0; k < order; ++k) {
    std::fill_n(&a[k * (order + 1)], order - k, -1);
    a[k * (order + 1)] = 1;
    pivots[k] = static_cast<std::int32_t>(k + 1);
  }
  const std::span last = std::span(a).last(order);
  for (std::size_t k = 0; k < order; ++k)
    last[k] = static_cast<float>(Random(1, k).between(0.5, 1));
  std::vector<float> factors = a;
  float above = 0;
  for (float& entry : std::span(factors).last(order)) above += entry += above;
  EXPECT_EQ(reference::check_lu<float>(pivots.size(), a, factors, pivots), std::nullopt);
  factors.back() *= 1.001F;
  EXPECT_NE(reference::check_lu<float>(pivots.size(), a, factors, pivots), std::nullopt);
}

TEST(Checks, LuNamesAPivotThatIsTooSmallToDivideBy) {
  const std::vector<double> a{2e-310, 0, 1, 1};
  const std::vector<double> factors{2e-310, std::nan(""), 1, std::nan("")};
  EXPECT_THAT(reference::check_lu<double>(2, a, factors, std::vector{1, 2}).value_or(""),
              HasSubstr("the data are the cause: pivot 0 is 2e-310"));
}

TEST(Checks, ASpectrumInReverseIsWrong) {
  for (const std::size_t n : {3, 4, 5, 6, 8, 64, 97}) {
    std::vector<std::complex<double>> signal(n);
    std::vector<std::complex<double>> spectrum(n);
    for (std::size_t j = 0; j < n; ++j) {
      signal[j] = {Random(1, j).between(-1, 1), Random(2, j).between(-1, 1)};
      for (std::size_t k = 0; k < n; ++k) {
        spectrum[k] += signal[j] * std::polar(1.0, -2 * std::numbers::pi * (j * k % n) / n);
      }
    }
    const reference::SpectrumCheck<double> check(signal);
    EXPECT_EQ(check(spectrum), std::nullopt) << n;
    std::reverse(spectrum.begin() + 1, spectrum.end());
    EXPECT_NE(check(spectrum), std::nullopt) << n;
  }
}

TEST(Philox, GivesItsAuthorsKnownAnswers) {
  EXPECT_THAT(reference::philox({}, 0),
              ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(
      reference::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
      ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

TEST(Lists, PassThroughEveryNodeInLongJumps) {
  for (const std::size_t lists : {1, 7, 9999, 10'000}) {
    std::vector<std::int64_t> next(10'000);
    double jumps = 0;
    for (std::size_t node = 0; node < next.size(); ++node) {
      next[node] = reference::random_link(next.size(), lists, 5, node);
      jumps += std::abs(static_cast<double>(next[node]) - static_cast<double>(node));
    }
    EXPECT_NO_THROW(reference::require_lists<std::int64_t>(next, lists));
    EXPECT_EQ(std::ranges::count(next, -1), lists);
    if (lists < 10) {
      EXPECT_NEAR(jumps / 1e8, 1.0 / 3, 0.01);  // as between two random points
    }
  }
}

}  // namespace
}  // namespace gpubench::testing
