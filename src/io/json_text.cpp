#include "src/io/json.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <system_error>
#include <tuple>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::size_t largest_json_bytes = std::size_t{1} << 30;
constexpr std::size_t most_json_containers = 10'000'000;
constexpr std::size_t most_json_values = 50'000'000;
constexpr std::size_t deepest_json = 64;

std::string bytes_of(const fs::path& path) {
  std::error_code no_size;  // a pipe has none
  const std::size_t known = fs::file_size(path, no_size);
  const bool is_too_large = !no_size && known > largest_json_bytes;
  const std::size_t room = is_too_large ? 0 : std::min(known, largest_json_bytes) + 1;
  const auto bytes = std::make_unique_for_overwrite<char[]>(room);  // only what is read is touched
  std::ifstream file(path, std::ios::binary);
  const std::size_t size = file.read(bytes.get(), room).gcount();
  if (!file.is_open() || file.bad())
    refuse_file(path, "cannot be read: " + std::generic_category().message(errno));
  if (is_too_large || size > largest_json_bytes)
    refuse_file(path, "is larger than 1 GiB, which no result file is");
  return {bytes.get(), size};
}

/// PowerShell saves UTF-16. What follows a broken character is left off, for the parser to report.
std::string as_utf8(std::string bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text(bytes.size() / 2 * 3, '\0');
  auto [from, from_left, to, to_left] =
      std::tuple(bytes.data(), bytes.size(), text.data(), text.size());
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  iconv(converter.get(), &from, &from_left, &to, &to_left);
  text.resize(text.size() - to_left);
  return text;
}

/// The length of the word for NaN or an infinity that `text` begins with, or 0.
std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan(ind)", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

/// Google Benchmark writes these for a counter of 0/0, and no JSON parser has to take them.
std::string without_non_finite(std::string text) {
  const auto holds = [&](const char* word) {
    return memmem(text.data(), text.size(), word, 3) != nullptr;
  };
  if (std::ranges::none_of(std::array{"NaN", "nan", "Inf", "inf"}, holds)) return text;
  std::string strict;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char letter = text[k];
    if (letter == '"') in_string = !in_string;
    if (in_string && letter == '\\') ++k;
    if (in_string || (letter != '-' && (letter | ' ') != 'n' && (letter | ' ') != 'i')) continue;
    const std::size_t length = non_finite_length(std::string_view(text).substr(k));
    if (length == 0) continue;
    strict.append(text, copied, k - copied).append("null");
    copied = k + length;
    k = copied - 1;
  }
  return copied == 0 ? std::move(text) : std::move(strict.append(text, copied));
}

/// The library's own filter takes quadratic time on a long list, and it has no limits: copying or
/// printing a deep value would overflow the stack.
class Builder final : public json::json_sax_t {
 public:
  Builder(json& root, const fs::path& path, const RowSink* rows)
      : next_(&root), path_(&path), rows_(rows) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return open(json::value_t::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (open_.size() == 1) is_in_rows_ = rows_ != nullptr && name == "benchmarks";
    const bool is_unwanted = is_in_rows_ && open_.size() == 3 && !rows_->keys->contains(name);
    next_ = open_.back() == nullptr || is_unwanted ? nullptr : &(*open_.back())[name];
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& error) override {
    std::string cause = error.what();
    cause = cause.substr(cause.find("] ") + 2);
    refuse_file(*path_,
                "is not complete JSON: " + shortened(cause.substr(0, cause.find("; last read"))));
  }

 private:
  /// Where the next value goes; null if it is not kept.
  json* place() {
    if (++values_ > most_json_values)
      refuse_file(*path_, "has more than 50 million values, which no result file has");
    if (open_.empty() || open_.back() == nullptr) return open_.empty() ? next_ : nullptr;
    return open_.back()->is_array() ? &open_.back()->emplace_back() : next_;
  }

  template <class Value>
  bool add(const Value& value) {
    if (json* const target = place()) *target = value;
    return hand_over();
  }

  bool open(json::value_t kind) {
    if (open_.size() == deepest_json) {
      refuse_file(*path_, fmt::format("is nested more than {} deep, which no result file is",
                                      deepest_json));
    }
    if (++containers_ > most_json_containers)
      refuse_file(*path_, "has more than 10 million objects and lists, which no result file has");
    json* const target = place();
    if (target != nullptr) *target = json(kind);
    open_.push_back(target);
    return true;
  }

  bool close() {
    open_.pop_back();
    return hand_over();
  }

  /// After each value, in case it is a row.
  bool hand_over() {
    if (!is_in_rows_ || open_.size() != 2 || !open_.back()->is_array()) return true;
    rows_->take(open_.back()->back());
    open_.back()->clear();
    return true;
  }

  json* next_;
  const fs::path* path_;
  const RowSink* rows_;
  std::vector<json*> open_;  ///< null for one that is not kept
  std::size_t values_ = 0;
  std::size_t containers_ = 0;
  bool is_in_rows_ = false;
};

}  // namespace

void refuse_file(const fs::path& path, const std::string& cause) {
  throw InputError(fmt::format("'{}' {}", path.string(), cause));
}

json read_json(const fs::path& path, const RowSink* rows) {
  const std::string text = without_non_finite(as_utf8(bytes_of(path)));
  if (trimmed(text).empty()) refuse_file(path, "is empty");
  json root;
  Builder builder(root, path, rows);
  json::sax_parse(text, &builder);
  refuse_other_tools(root, path);
  return root;
}

}  // namespace gpubench
