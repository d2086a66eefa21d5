#include "src/io/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "gpubench/errors.hpp"

namespace gpubench {
namespace {

constexpr std::int64_t too_large = INT64_MAX;

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

template <class T>
std::optional<T> read_all(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::int64_t saturating_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? too_large : product;
}

std::int64_t saturating_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t power = 1;
  for (std::int64_t k = 0; k < std::min<std::int64_t>(exponent, 64); ++k) {
    power = saturating_product(power, base);
  }
  return power;
}

/// digits * 10^exponent, kept apart because a double would round above 2^53.
struct Decimal {
  std::int64_t digits = 0;
  std::int64_t exponent = 0;
};

std::optional<Decimal> read_decimal(std::string_view text) {
  Decimal number;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto exponent = read_all<int>(text.substr(mark + 1));
    if (!exponent) return std::nullopt;
    number.exponent = *exponent;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    number.exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  for (; digits.size() > 1 && digits.back() == '0'; ++number.exponent) digits.pop_back();
  number.digits = read_all<std::int64_t>(digits).value_or(too_large);
  return number;
}

std::optional<std::int64_t> read_unsigned_whole(std::string_view text) {
  if (const auto caret = text.find('^'); caret != std::string_view::npos) {
    const auto base = read_all<unsigned>(text.substr(0, caret));
    const auto exponent = read_all<unsigned>(text.substr(caret + 1));
    if (!base || !exponent) return std::nullopt;
    return saturating_power(*base, *exponent);
  }
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 9> suffixes{
      {{"k", 1'000},
       {"K", 1'000},
       {"M", 1'000'000},
       {"G", 1'000'000'000},
       {"T", 1'000'000'000'000},
       {"Ki", 1LL << 10},
       {"Mi", 1LL << 20},
       {"Gi", 1LL << 30},
       {"Ti", 1LL << 40}}};
  const auto* const suffix = std::ranges::find_if(
      suffixes, [&](const auto& entry) { return remove_suffix(text, entry.first); });
  const auto number = read_decimal(text);
  if (!number) return std::nullopt;

  const std::int64_t scaled =
      saturating_product(number->digits, suffix == suffixes.end() ? 1 : suffix->second);
  const std::int64_t power = saturating_power(10, std::abs(number->exponent));
  if (number->exponent >= 0) return saturating_product(scaled, power);
  if (scaled == too_large || scaled % power != 0) return std::nullopt;
  return scaled / power;
}

}  // namespace

std::int64_t parse_whole(std::string_view text, std::string_view what, std::int64_t least,
                         std::int64_t greatest) {
  const bool negative = text.starts_with('-');
  const auto magnitude = read_unsigned_whole(text.substr(negative ? 1 : 0));
  if (!magnitude) {
    throw InputError(fmt::format("{}: '{}' is not a whole number; write one such as {}", what, text,
                                 greatest > 1 << 20 ? "1000, 5e4, 2M or 2^20" : "4"));
  }
  const std::int64_t value = negative ? -*magnitude : *magnitude;
  if (value < least || value > greatest) {
    throw InputError(fmt::format("{}: '{}' is too {}; it must be from {} to {}", what, text,
                                 value < least ? "small" : "large", least,
                                 greatest == largest_count ? "2^60" : fmt::to_string(greatest)));
  }
  return value;
}

double parse_real(std::string_view text, std::string_view what) {
  const auto value = read_all<double>(text);
  if (!value || !std::isfinite(*value)) {
    throw InputError(
        fmt::format("{}: '{}' is not a finite number; write one such as 0.5 or 1e3", what, text));
  }
  return *value + 0.0;  // -0 becomes 0, so that it counts as the default does
}

double parse_share(std::string_view text, std::string_view what) {
  std::string_view number = text;
  const bool is_percentage = remove_suffix(number, "%");
  const auto value = read_all<double>(number);
  if (!value || !std::isfinite(*value) || *value < 0) {
    throw InputError(fmt::format(
        "{}: '{}' is not a share of zero or more; write one such as 10% or 0.1", what, text));
  }
  if (!is_percentage && *value > 1) {
    throw InputError(fmt::format("{}: '{}' would mean {:g}%; write that, or {}%", what, text,
                                 100 * *value, text));
  }
  return (is_percentage ? *value / 100 : *value) + 0.0;
}

double parse_seconds(std::string_view text, std::string_view what, Zero zero) {
  constexpr std::array<std::pair<std::string_view, double>, 4> units{
      {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"", 1}}};
  std::string_view number = text;
  const auto* const unit = std::ranges::find_if(
      units, [&](const auto& entry) { return remove_suffix(number, entry.first); });
  const auto value = read_all<double>(number);
  if (!value || !std::isfinite(*value) || *value < 0 || (*value == 0 && zero == Zero::refused)) {
    throw InputError(fmt::format(
        "{}: '{}' is not a time above zero; write one such as 2, 0.5s or 100ms", what, text));
  }
  const double seconds = *value * unit->second;
  if (seconds > 1e18 || (seconds > 0 && seconds < 1e-18))
    throw InputError(fmt::format("{}: '{}' is not from 1e-18 to 1e18 seconds", what, text));
  return seconds;
}

std::int64_t parse_bytes(std::string_view text, std::string_view what, Zero zero) {
  std::string_view number = text;
  remove_suffix(number, "B");
  const auto bytes = read_unsigned_whole(number);
  if (!bytes || (*bytes == 0 && zero == Zero::refused) || *bytes > largest_count) {
    throw InputError(fmt::format(
        "{}: '{}' is not an amount of memory; write one such as 8GB or 512MiB", what, text));
  }
  return *bytes;
}

}  // namespace gpubench
