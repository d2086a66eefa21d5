// Declaring flags whose values gpubench reads itself, so that all errors have one form.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/cli/options.hpp"
#include "src/io/strings.hpp"

namespace gpubench {

using Text = const std::string&;

class Flags {
 public:
  Flags(CLI::App& app, std::string group) : app_(&app), group_(std::move(group)) {}

  /// `read` gets the value of each occurrence, in order.
  CLI::Option* add(Text flag, Text value_name, Text help,
                   const std::function<void(Text value, Text flag)>& read) {
    const auto read_each = [=](const CLI::results_t& values) {
      for (Text value : values) read(value, flag);
      return true;
    };
    return app_->add_option(flag, read_each, help)
        ->option_text(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(group_);
  }

  /// Also takes =true and =false.
  CLI::Option* add_switch(Text flag, Text help, bool& target) {
    return app_->add_flag(flag, target, help)->option_text(" ")->group(group_);
  }

 private:
  CLI::App* app_;
  std::string group_;
};

template <class Choice, std::size_t Count>
Choice parse_choice(Text text, Text flag, const std::array<Choice, Count>& choices) {
  const auto names = names_of(choices);
  const auto found = std::ranges::find(names, text);
  if (found == names.end())
    throw InputError(fmt::format("{}: '{}' is not {}", flag, text, listed(names)));
  return choices.at(found - names.begin());
}

inline std::pair<std::string, std::string> parse_key_value(Text text, Text flag) {
  const auto equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("{}: '{}' is not KEY=VALUE", flag, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_subcommands(CLI::App& app, Options& options);

/// After parsing. A flag that a command would ignore is a mistake.
void require_only_its_flags(const CLI::App& app, const Options& options);

/// Google Benchmark's flags, which also come from BENCHMARK_* variables as they do there.
class GoogleBenchmarkFlags {
 public:
  GoogleBenchmarkFlags(CLI::App& app, Options& options);

  /// Applies the flags that depend on one another.
  void finish();

 private:
  Options* options_;
  std::string out_;
  Format out_format_ = Format::json;
  bool list_tests_ = false;
  const CLI::Option* min_time_ = nullptr;
  const CLI::Option* warm_up_ = nullptr;
  bool without_effect_ = false;
};

}  // namespace gpubench
