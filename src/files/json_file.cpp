#include "src/files/json_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "gpubench/errors.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

[[noreturn]] void refuse_file(const fs::path& path, const std::string& cause) {
  throw InputError(fmt::format("'{}' {}", path.string(), cause));
}

/// In pieces, as a pipe has no size.
std::string bytes_of(const fs::path& path) {
  const auto refuse_unread = [&] {
    refuse_file(path, "cannot be read: " + std::generic_category().message(errno));
  };
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse_unread();
  std::error_code no_size;
  const std::size_t size = fs::is_regular_file(path, no_size) ? fs::file_size(path, no_size) : 0;
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  while (std::feof(file.get()) == 0) {
    if (std::max(size, bytes.size()) > largest_json_bytes)
      refuse_file(path, "is larger than 1 GiB, which no result file is");
    bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
    if (std::ferror(file.get()) != 0) refuse_unread();
  }
  return bytes;
}

/// Outside ASCII, JSON has only the contents of strings, where an escape says the same.
std::string without_utf16(std::string bytes) {
  const bool is_little = bytes.starts_with("\xff\xfe");
  if (!is_little && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text;
  for (std::size_t k = 2; k + 1 < bytes.size(); k += 2) {
    const auto byte = [&](bool second) {
      return static_cast<unsigned char>(bytes[second ? k + 1 : k]);
    };
    const int unit = (byte(is_little) << 8) | byte(!is_little);
    text += unit < 0x80 ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unit);
  }
  return text;
}

/// Copying or printing a value recurses, so depth is checked before there is one.
bool is_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t k = 0; k < text.size() && depth <= deepest_json; ++k) {
    if (text[k] == '"') in_string = !in_string;
    if (in_string && text[k] == '\\') {
      ++k;
    } else if (!in_string) {
      depth += static_cast<int>(text[k] == '[' || text[k] == '{') -
               static_cast<int>(text[k] == ']' || text[k] == '}');
      if (depth < 0) return false;  // the parser stops here too
    }
  }
  return depth > deepest_json;
}

std::string shortened(std::string text) {
  constexpr std::size_t longest = 120;
  return text.size() <= longest ? std::move(text) : text.substr(0, longest) + "...";
}

}  // namespace

json read_json(const fs::path& path) {
  const std::string text = without_utf16(bytes_of(path));
  if (trimmed(text).empty()) refuse_file(path, "is empty");
  if (is_too_deep(text))
    refuse_file(path,
                fmt::format("is nested more than {} deep, which no result file is", deepest_json));
  try {
    return json::parse(text);
  } catch (const json::exception& error) {
    std::string cause = error.what();
    cause = cause.substr(cause.find("] ") + 2);
    refuse_file(path,
                "is not complete JSON: " + shortened(cause.substr(0, cause.find("; last read"))));
  }
}

Field Field::child(const json& value, std::string place) const {
  Field field(value, *file_);
  field.place_ = std::move(place);
  return field;
}

void Field::refuse(const std::string& expected) const {
  const std::string found = value_->is_structured() ? fmt::format("an {}", value_->type_name())
                                                    : value_->dump(-1, ' ', true);
  refuse_file(*file_, fmt::format("has {} for {}, which must be {}", shortened(found),
                                  shortened(place_), expected));
}

bool Field::has(const std::string& key) const {
  if (!value_->is_object()) refuse("an object");
  return value_->contains(key) && !value_->at(key).is_null();
}

Field Field::operator[](const std::string& key) const {
  std::string place = place_.empty() ? key : place_ + '.' + key;
  if (!has(key) && !value_->contains(key)) refuse_file(*file_, "has no " + shortened(place));
  return child(value_->at(key), std::move(place));
}

std::vector<Field> Field::items() const {
  if (!value_->is_array()) refuse("a list");
  std::vector<Field> items;
  items.reserve(value_->size());
  for (const json& item : *value_)
    items.push_back(child(item, fmt::format("{}[{}]", place_, items.size())));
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
