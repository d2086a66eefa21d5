// Seeded: well-formed input of every shape reads back as written, and damaged input does no harm.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "src/io/json.hpp"
#include "src/io/npy.hpp"
#include "src/io/numbers.hpp"
#include "tests/readers/properties.hpp"

namespace gpubench::testing {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

class Property : public ::testing::Test {
 protected:
  std::size_t below(std::size_t count) { return random_() % count; }

  template <class Items>
  auto one_of(const Items& items) {
    return items[below(items.size())];
  }

  std::string damaged(std::string text, const Words& words) {
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::string letter(1, static_cast<char>(below(256)));
      text.replace(below(text.size() + 1), below(4), one_of(Words{"", letter, one_of(words)}));
    }
    return below(10) == 0 ? text.substr(0, below(text.size() + 1)) : text;
  }

  /// Both outcomes must be common, or the inputs prove little.
  template <class Make>
  static void survives(bool (*read)(std::string_view), int trials, const Make& make) {
    int taken = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const std::string input = make();
      ASSERT_NO_THROW(taken += static_cast<int>(read(input))) << input.substr(0, 2000);
    }
    EXPECT_GT(taken, trials / 100);
    EXPECT_LT(taken, trials - (trials / 100));
  }

  json any_json(int depth) {
    const std::size_t kind = below(depth > 0 ? 7 : 5);
    const Words texts{"", "NaN", "-inf", "a\"nan\\", "\\\\", "[{", "\u00b5\U0001f680", "\n"};
    if (kind < 5) {
      return one_of(json{nullptr, true, one_of(texts), static_cast<std::int64_t>(random_()),
                         std::ldexp(below(1000) - 500.0, static_cast<int>(below(200)) - 100)});
    }
    json whole = kind == 5 ? json::array() : json::object();
    for (std::size_t count = below(5); count > 0; --count)
      (kind == 5 ? whole.emplace_back() : whole[one_of(texts)]) = any_json(depth - 1);
    return whole;
  }

 private:
  std::mt19937_64 random_{2026};  // NOLINT(*-random-generator-seed): failures must repeat
};

TEST_F(Property, SizesReadBackInEverySpelling) {
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t digits = 1 + below(999'999);
    const std::size_t power = below(61);
    const std::size_t step = 1 + below(50);
    const std::string spec = fmt::format("{0}, {0}k,{0}Mi,{0}.5e3,2^{1},{0}..{2}:+{3}", digits,
                                         power, digits + (2 * step) + 1, step);
    const std::set wanted{digits,
                          digits * 1000,
                          digits << 20,
                          (digits * 1000) + 500,
                          std::size_t{1} << power,
                          digits + step,
                          digits + (2 * step),
                          digits + (2 * step) + 1};
    ASSERT_EQ(parse_sizes(spec), std::vector(wanted.begin(), wanted.end())) << spec;
  }
}

TEST_F(Property, DamagedSizesDoNoHarm) {
  const Words seeds{"1e1..1e8", "2^10..2^26:x1.5", "1000,5e4,2M", "1..9:+2", "8GiB", "10ms", "10%"};
  const Words words{"..",           ":x",   ":+", "e", "^", "-", ",", "9999999999999999999",
                    "e-2147483648", "1e308"};
  survives(try_sizes, 10'000, [&] { return damaged(one_of(seeds), words); });
}

TEST_F(Property, JsonReadsBackInEveryEncoding) {
  for (int trial = 0; trial < 1000; ++trial) {
    const json value = any_json(4);
    const std::string ascii = value.dump(static_cast<int>(below(3)) - 1, ' ', true);
    std::string little = "\xff\xfe";
    std::string big = "\xfe\xff";
    for (const char letter : ascii) {
      little += {letter, '\0'};
      big += {'\0', letter};
    }
    std::string bare = ascii;
    for (std::size_t at = 0; (at = bare.find("null")) != std::string::npos;)
      bare.replace(at, 4, one_of(Words{"NaN", "-nan", "Infinity", "-inf"}));
    for (const std::string& bytes : {value.dump(), "\xef\xbb\xbf" + ascii, little, big, bare})
      ASSERT_EQ(read_json(file_with(bytes)), value) << ascii;
  }
}

TEST_F(Property, DamagedJsonDoesNoHarm) {
  const std::string seed = R"({"benchmarks": [{"name": "a/1", "real_time": 1.5, "time_unit": "us"},
      {"name": "a/1", "real_time": 2}, {"name": "a/1_stddev", "real_time": NaN},
      {"name": "b_mean", "aggregate_name": "mean", "repetitions": 3, "real_time": 1e-3},
      {"name": "c", "error_occurred": true}, {"name": "a_RMS", "rms": inf}]})";
  const Words words{"\"", "\\", "[", "{", "}", "nan", "-", "1e999", "0", "\xff\xfe", "\\ud800"};
  survives(try_json, 3000, [&] { return damaged(seed, words); });
}

TEST_F(Property, ARunWithOddFieldsDoesNoHarm) {
  json run = read_json(KEPT_RUN);
  json& rows = run["benchmarks"];
  for (std::size_t index = rows.size(); index-- > 0;) {
    if (rows[index]["size"] != 10 && rows[index]["size"] != 100'000'000) rows.erase(index);
  }
  const json leaves = run.flatten();
  Words places;
  for (const auto& [place, value] : leaves.items()) places.push_back(place);
  const json odd{0,          1,     -1, 1e-9,  1e-300,   1e30,   1e300,
                 1ULL << 61, ~0ULL, "", "gpu", "mapped", nullptr};
  survives(try_json, 300, [&] {
    json spoilt = run;
    for (int edit = 0; edit < 3; ++edit)
      spoilt[json::json_pointer(one_of(places))] = below(4) == 0 ? any_json(1) : one_of(odd);
    return spoilt.dump();
  });
}

TEST_F(Property, NpyReadsBackInEitherOrder) {
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t rows = 1 + below(9);
    const std::size_t columns = 1 + below(9);
    const bool is_fortran = below(2) == 0;
    const bool is_big_endian = below(2) == 0;
    const std::string header =
        fmt::format("{{'descr': '{}u2', 'fortran_order': {}, 'shape': ({}, {}), }}\n",
                    is_big_endian ? '>' : '<', is_fortran ? "True" : "False", rows, columns);
    std::string bytes =
        std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header;
    std::vector<double> wanted(rows * columns);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      const std::size_t value = below(65536);
      wanted[is_fortran ? (k % rows * columns) + (k / rows) : k] = static_cast<double>(value);
      for (const bool is_high : {is_big_endian, !is_big_endian})
        bytes += static_cast<char>(is_high ? value >> 8 : value);
    }
    std::vector<double> got(wanted.size());
    NpyFile(file_with(bytes)).read_as(DType::f64, std::as_writable_bytes(std::span(got)));
    ASSERT_EQ(got, wanted) << header;
  }
}

TEST_F(Property, DamagedNpyDoesNoHarm) {
  const Words words{"0", "(", ")", "'", ">f2", "c8", "True", "18446744073709551615", ","};
  survives(try_npy, 5000, [&] {
    std::string bytes =
        format_npy_header({.type = npy_type_of(one_of(all_dtypes)), .shape = {2, 4}});
    for (std::size_t count = one_of(std::array{8, 32, 64}); count > 0; --count)
      bytes += static_cast<char>(below(256));
    return damaged(bytes, words);
  });
}

}  // namespace
}  // namespace gpubench::testing
