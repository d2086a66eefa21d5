// Any value as JSON, by the fields that it lists.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>
#include <string>
#include <variant>

#include "src/model/fields.hpp"

namespace gpubench {

using Json = nlohmann::ordered_json;

constexpr double picosecond = 1e-12;

/// Rounded to the picosecond, which keeps files short and loses nothing measurable.
inline double nanoseconds(double seconds) { return std::round(seconds * 1e12) / 1e3; }

inline double four_decimals(double value) { return std::round(value * 1e4) / 1e4; }

template <class T>
Json encoded(const T& value, Rules rules = 0);

class FieldWriter {
 public:
  template <class T>
  void operator()(const char* key, const T& member, Rules rules = 0) {
    const bool may_lack = (rules & (rule::omitted | rule::nullable)) != 0;
    put(key, encoded(member, rules), may_lack ? encoded(T{}) : Json(), rules);
  }
  void flat(const auto& member) {
    if constexpr (requires { member.figures(*this); }) {
      member.figures(*this);
    } else {
      fields(*this, member);
    }
  }
  void flat_if(const char* /*key*/, const auto& member) {
    if (member) flat(*member);
  }
  void unsaved(const auto&... /*members*/) {}

  Json object = Json::object();

 private:
  void put(const char* key, Json value, const Json& empty, Rules rules);
};

template <class T>
Json encoded(const T& value, Rules rules) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    if ((rules & rule::ns) == 0) return value;
    return nanoseconds((rules & rule::positive) != 0 ? std::max(value, picosecond) : value);
  } else if constexpr (std::is_same_v<T, std::chrono::duration<double>>) {
    return nanoseconds(value.count());
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? encoded(*value, rules) : Json();
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    return std::visit([](const auto& held) { return encoded(held); }, value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    Json items = Json::object();
    for (const auto& [key, item] : value) items[key] = encoded(item);
    return items;
  } else if constexpr (std::ranges::range<T>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(encoded(item, rules));
    return items;
  } else {
    FieldWriter writer;
    writer.flat(value);
    return writer.object;
  }
}

/// Strict JSON in any locale, even if a file's name was not UTF-8.
std::string strict_text(const Json& value);

/// With a replacement character for whatever is not UTF-8.
std::string valid_utf8(const std::string& text);

/// The result file: Google Benchmark's format, with one more top-level key.
Json json_of(const Results& results);

/// Names the hardware on an entry that rests on the figures of --gpu-from.
void mark_if_recorded(Json& entry, Target target, const Results& results);

/// `answers`, `crossovers`, `param_crossovers` and `reuse`, as one object.
Json verdict_fields(const Results& results);

}  // namespace gpubench
