// Any value from JSON, by the fields that it lists. Errors name the file and the place.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "src/io/json.hpp"
#include "src/model/fields.hpp"

namespace gpubench {

template <class T>
T decoded(const Field& field, Rules rules = 0);

class FieldReader {
 public:
  explicit FieldReader(const Field& object) : object_(&object) {}

  template <class T>
  void operator()(const char* key, T& member, Rules rules = 0) {
    if (const auto field = find(key, rules)) member = decoded<T>(*field, rules);
  }
  void flat(auto& member) { fields(*this, member); }
  void flat_if(const char* key, auto& member) {
    if (object_->has(key)) flat(member.emplace());
  }
  void unsaved(auto&... /*members*/) {}

 private:
  /// Empty if the object lacks the key, and may.
  [[nodiscard]] std::optional<Field> find(const char* key, Rules rules) const;

  const Field* object_;
};

template <class T>
T decoded(const Field& field, Rules rules) {
  const bool is_positive = (rules & rule::positive) != 0;
  T value{};
  if constexpr (std::is_enum_v<T>) {
    value = field.choice(choices_for(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    value = field.flag();
  } else if constexpr (std::is_integral_v<T>) {
    const std::size_t most = std::min<std::size_t>(std::numeric_limits<T>::max(), 1ULL << 61);
    value = static_cast<T>(field.count(is_positive ? 1 : 0, most));
  } else if constexpr (std::is_floating_point_v<T>) {
    value =
        (is_positive ? field.positive() : field.number()) * ((rules & rule::ns) != 0 ? 1e-9 : 1);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = field.text();
  } else if constexpr (std::is_same_v<T, ParamValue>) {
    if (field.raw().is_string()) return field.text();
    if (!field.raw().is_number()) field.refuse("a number or text");
    if (field.raw().is_number_float()) return field.raw().get<double>();
    value = field.raw().get<std::int64_t>();
  } else if constexpr (requires { value.has_value(); }) {
    value = decoded<typename T::value_type>(field, rules);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const std::string& key : field.keys())
      value[key] = decoded<typename T::mapped_type>(field[key]);
  } else if constexpr (std::ranges::range<T>) {
    for (const Field& item : field.items())
      value.insert(value.end(), decoded<typename T::value_type>(item, rules));
  } else {
    FieldReader(field).flat(value);
  }
  return value;
}

}  // namespace gpubench
