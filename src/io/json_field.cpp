#include "src/io/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace gpubench {

using nlohmann::json;

void refuse_other_tools(const json& file, const std::filesystem::path& path) {
  // Each tool is known by a value that only its files have.
  constexpr std::array<std::pair<const char*, const char*>, 6> tools{{
      {"pytest-benchmark", "/machine_info"},
      {"hyperfine", "/results/0/command"},
      {"asv", "/result_columns"},
      {"NVBench", "/meta/version/nvbench"},
      {"JMH", "/0/jmhVersion"},
      {"BenchmarkDotNet", "/HostEnvironmentInfo"},
  }};
  for (const auto& [tool, place] : tools) {
    if (file.contains("context") || !file.contains(json::json_pointer(place))) continue;
    refuse_file(path, fmt::format("is a result of {}, and not in Google Benchmark's format; use "
                                  "that tool to show or compare it",
                                  tool));
  }
}

void Field::refuse(const std::string& expected) const {
  std::string found = value_->is_structured() ? fmt::format("an {}", value_->type_name())
                                              : value_->dump(-1, ' ', true);
  if (value_->is_null()) found += " or NaN";
  refuse_file(*file_, fmt::format("has {} for {}, which must be {}", shortened(found),
                                  shortened(place_), expected));
}

const json* Field::find(const std::string& key) const {
  if (!value_->is_object()) refuse("an object");
  const auto found = value_->find(key);
  return found == value_->end() ? nullptr : &*found;
}

bool Field::has(const std::string& key) const {
  const json* const found = find(key);
  return found != nullptr && !found->is_null();
}

Field Field::operator[](const std::string& key) const {
  std::string place = place_.empty() ? key : place_ + '.' + key;
  const json* const found = find(key);
  if (found == nullptr) refuse_file(*file_, "has no " + shortened(place));
  return {*found, *file_, std::move(place)};
}

std::vector<Field> Field::items() const {
  if (!value_->is_array()) refuse("a list");
  std::vector<Field> items;
  items.reserve(value_->size());
  for (const json& item : *value_)
    items.emplace_back(item, *file_, fmt::format("{}[{}]", place_, items.size()));
  return items;
}

std::vector<std::string> Field::keys() const {
  if (!value_->is_object()) refuse("an object");
  return names_of(value_->get_ref<const json::object_t&>(),
                  [](const auto& entry) { return entry.first; });
}

std::string Field::text() const {
  if (!value_->is_string()) refuse("text");
  return value_->get<std::string>();
}

bool Field::flag() const {
  if (!value_->is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

double Field::number() const {
  if (!value_->is_number() || value_->get<double>() < 0 || value_->get<double>() > 1e30)
    refuse("a number from 0 to 1e30");
  return value_->get<double>();
}

double Field::positive() const {
  if (!value_->is_number() || value_->get<double>() < 1e-9) refuse("a number above zero");
  return number();
}

std::size_t Field::count(std::size_t least, std::size_t greatest) const {
  std::optional<std::size_t> whole;
  if (value_->is_number_unsigned()) whole = value_->get<std::size_t>();
  // Some tools save 1000 as 1000.0 or 1e3.
  if (value_->is_number_float() && number() == std::floor(number()) && number() < 0x1p63)
    whole = static_cast<std::size_t>(number());
  if (!whole || *whole < least || *whole > greatest)
    refuse(fmt::format("a whole number from {} to {}", least, greatest));
  return *whole;
}

std::size_t Field::index_among(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) refuse(listed(names));
  return found - names.begin();
}

}  // namespace gpubench
