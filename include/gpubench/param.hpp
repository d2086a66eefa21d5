#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpubench {

using ParamValue = std::variant<std::int64_t, double, std::string>;
using Settings = std::map<std::string, ParamValue, std::less<>>;

/// A workload's own setting, given as `--param=NAME=VALUE`.
struct Param {
  std::string name{};
  std::string help{};
  ParamValue default_value{};  ///< its type is the parameter's
  std::int64_t least = 1;      ///< of a whole number
  std::int64_t greatest = std::int64_t{1} << 60;
  std::vector<std::string> choices{};  ///< of a string

  /// The input, counted from 0, whose generated data this setting shapes. `--input` replaces both.
  std::optional<std::size_t> describes_input{};
  /// The setting is that input's length, so `--input` sets it.
  bool is_input_length = false;
  /// The setting is that input's number of columns, so a file that is not square sets it.
  bool is_input_columns = false;
  /// At its default it is no part of a series, whose name and `params` stay as they were without
  /// it.
  bool is_optional = false;
  /// The setting is the length of that input's last axis, so a file with several axes sets it.
  bool is_input_last_axis = false;
};

}  // namespace gpubench
