// JSON that anyone may have saved, cut or edited. Errors are InputErrors that name
// the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "src/io/strings.hpp"

namespace gpubench {

using KeySet = std::unordered_set<std::string>;

/// Takes the entries of the list `benchmarks` one at a time, with only these keys, and leaves that
/// list empty. A long file then needs a fraction of the memory and time.
struct RowSink {
  const KeySet* keys;
  std::function<void(const nlohmann::json& row)> take;
};

/// Takes UTF-8, with or without a byte-order mark, and UTF-16 with one. The bare words that
/// printers have for NaN and the infinities become null.
nlohmann::json read_json(const std::filesystem::path& path, const RowSink* rows = nullptr);

/// Throws if it is the result of another benchmarking tool, which it names.
void refuse_other_tools(const nlohmann::json& file, const std::filesystem::path& path);

/// `cause` follows the file's name.
[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& cause);

/// A value and its place in a file. Each getter throws if the value is missing or of another kind.
class Field {
 public:
  Field(const nlohmann::json& value, const std::filesystem::path& file, std::string place = "")
      : value_(&value), file_(&file), place_(std::move(place)) {}

  /// Whether this object has the key, and not as null.
  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] bool is_set(const std::string& key) const {
    return has(key) && (*this)[key].flag();
  }
  Field operator[](const std::string& key) const;
  [[nodiscard]] std::vector<Field> items() const;
  /// None if this object lacks the key.
  [[nodiscard]] std::vector<Field> items_of(const std::string& key) const {
    return has(key) ? (*this)[key].items() : std::vector<Field>{};
  }
  [[nodiscard]] std::vector<std::string> keys() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;    ///< from 0 to 1e30
  [[nodiscard]] double positive() const;  ///< from 1e-9
  [[nodiscard]] std::size_t count(std::size_t least = 0,
                                  std::size_t greatest = std::size_t{1} << 61) const;

  /// By name_of().
  template <class Choices>
  [[nodiscard]] auto choice(const Choices& choices) const {
    return choices.at(index_among(names_of(choices)));
  }
  [[nodiscard]] std::size_t index_among(const std::vector<std::string>& names) const;

  [[nodiscard]] const nlohmann::json& raw() const { return *value_; }

  /// `expected` completes "must be ...".
  [[noreturn]] void refuse(const std::string& expected) const;

 private:
  /// Null if this object lacks the key.
  [[nodiscard]] const nlohmann::json* find(const std::string& key) const;

  const nlohmann::json* value_;
  const std::filesystem::path* file_;
  std::string place_;
};

}  // namespace gpubench
