#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "tests/support/bench.hpp"

namespace gpubench::testing {
namespace {

TEST(Sizes, ReadsEveryForm) {
  EXPECT_THAT(parse_sizes("1e1..1e4"), ElementsAre(10, 100, 1000, 10000));
  EXPECT_THAT(parse_sizes("500..2e4"), ElementsAre(500, 1000, 10000, 20000));
  EXPECT_THAT(parse_sizes("2^10..2^12"), ElementsAre(1024, 2048, 4096));
  EXPECT_THAT(parse_sizes("1e3..5e3:x2"), ElementsAre(1000, 2000, 4000, 5000));
  EXPECT_THAT(parse_sizes("1..4:x1.2"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(parse_sizes("10..35:+10"), ElementsAre(10, 20, 30, 35));
  EXPECT_THAT(parse_sizes("2M, 1000,5e4,1k,7..7"), ElementsAre(7, 1000, 50000, 2000000));
  EXPECT_THAT(parse_sizes("1.5k,2.5e3,4Ki,1E+4,12.0"), ElementsAre(12, 1500, 2500, 4096, 10000));
}

TEST(Sizes, AreExactIn64Bits) {
  EXPECT_THAT(parse_sizes("2147483653,9007199254740993"),
              ElementsAre(2147483653, 9007199254740993));
  EXPECT_THAT(parse_sizes("2^59..2^60"), ElementsAre(std::size_t{1} << 59, std::size_t{1} << 60));
}

TEST(Sizes, RefusalsNameTheCause) {
  const std::map<std::string, std::string> causes{{"0", "too small"},
                                                  {"-5", "too small"},
                                                  {"1e8..1e1", "write 1e1..1e8"},
                                                  {"1.5", "not a whole number"},
                                                  {"1e-3", "not a whole number"},
                                                  {"1e3-1e6", "not a range"},
                                                  {"10:100", "not a range"},
                                                  {"1e30", "too large"},
                                                  {"2^64", "too large"},
                                                  {"99999999999999999999", "too large"},
                                                  {"abc", "not a whole number"},
                                                  {"nan", "not a whole number"},
                                                  {"10,,20", "not a whole number"},
                                                  {"1..1e6:+1", "more than 1000 values"},
                                                  {"1..1e9:x1.0000001", "more than 1000 values"},
                                                  {"1..10:x1", "not a step"},
                                                  {"1..10:2", "not a step"},
                                                  {"10..", "not a range"},
                                                  {"1...9", "not a range"},
                                                  {"1,000,000", "commas separate"}};
  for (const auto& cause : causes) {
    EXPECT_THAT(input_error_of([&] { parse_sizes(cause.first); }), HasSubstr(cause.second))
        << cause.first;
  }
}

TEST(Numbers, TimesAndBytesTakeUnits) {
  EXPECT_DOUBLE_EQ(parse_seconds("100ms", "t"), 0.1);
  EXPECT_DOUBLE_EQ(parse_seconds("0.5s", "t"), 0.5);
  EXPECT_EQ(parse_bytes("1.5GB", "m"), 1'500'000'000);
  EXPECT_EQ(parse_bytes("2MiB", "m"), 2 << 20);
  for (const char* bad : {"0", "-1", "inf", "nan", "1h", ""}) {
    EXPECT_THAT(input_error_of([&] { parse_seconds(bad, "t"); }), HasSubstr("not a time")) << bad;
  }
}

TEST(Units, KeepThreeDigitsAcrossBoundaries) {
  EXPECT_EQ(format_time(4.381e-9), "4.38 ns");
  EXPECT_EQ(format_time(9.996e-6), "10.0 us");
  EXPECT_EQ(format_time(999.6e-6), "1.00 ms");
  EXPECT_EQ(format_time(125), "125 s");
  EXPECT_EQ(format_bytes(4e8), "400 MB");
  EXPECT_EQ(format_rough_size(99'700), "1.0e5");
}

TEST(Units, ASizeReadsBackAsItself) {
  for (const std::size_t size :
       {1UL, 100UL, 1000UL, 1024UL, 50'000UL, 705'830UL, 2'147'483'653UL}) {
    EXPECT_THAT(parse_sizes(format_size(size)), ElementsAre(size));
  }
}

TEST(Strings, WrapAndStayOnOneLine) {
  EXPECT_EQ(wrapped("aa bb cc", 1, 6), " aa bb\n   cc\n");
  EXPECT_EQ(printable("a\nb\x1b"), "a\\x0ab\\x1b");
}

}  // namespace
}  // namespace gpubench::testing
