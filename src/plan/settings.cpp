#include "src/plan/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

ParamValue parse_value(const Param& param, const std::string& text) {
  const std::string what = "--param=" + param.name;
  if (std::holds_alternative<std::int64_t>(param.default_value)) {
    return parse_whole(text, what, param.least, param.greatest);
  }
  if (std::holds_alternative<double>(param.default_value)) return parse_real(text, what);
  if (std::ranges::count(param.choices, text) == 0) {
    throw InputError(fmt::format("{}: '{}' is not {}", what, text, listed(param.choices)));
  }
  return text;
}

/// Whole numbers are swept as sizes are; other kinds take a list.
std::vector<std::string> values_in(const Param& param, const std::string& spec) {
  const bool is_list = spec.find(',') != std::string::npos;
  if (std::holds_alternative<std::int64_t>(param.default_value) &&
      (is_list || spec.find("..") != std::string::npos)) {
    return names_of(parse_sizes(spec, "--param=" + param.name),
                    [](std::size_t value) { return fmt::to_string(value); });
  }
  if (!is_list) return {spec};
  std::vector<std::string> values;
  for (const std::string& item : split(spec, ',')) {
    const auto is_same = [&](const std::string& known) {
      return parse_value(param, known) == parse_value(param, item);
    };
    if (std::ranges::none_of(values, is_same)) values.push_back(item);
  }
  return values;
}

/// A flat file takes the `given` number.
ParamValue columns_for(const Param& param, const NpyFile& file, const std::string* given) {
  ParamValue asked = given != nullptr ? parse_value(param, *given) : param.default_value;
  const Shape& shape = file.header().shape;
  if (param.is_input_last_axis ? shape.size() < 2 : shape.size() != 2) return asked;
  const auto columns = static_cast<std::int64_t>(shape.back());
  const std::string found = fmt::format("'{}' has {} columns", file.path().string(), columns);
  const bool leaves_it_open = given == nullptr || asked == ParamValue(std::int64_t{0});
  if (!leaves_it_open && asked != ParamValue(columns)) {
    throw InputError(
        fmt::format("--param={} is {}, and {}; leave it out", param.name, text_of(asked), found));
  }
  if (columns > param.greatest)
    throw InputError(fmt::format("{}, and {} is at most {}", found, param.name, param.greatest));
  return param.is_input_columns && shape[0] == shape[1] ? asked : columns;
}

ParamValue value_for(const Param& param, const Selection& selection,
                     const std::vector<NpyFile>& files) {
  const auto given = selection.params.find(param.name);
  const bool is_given = given != selection.params.end();
  if (param.describes_input && *param.describes_input < files.size()) {
    const NpyFile& file = files[*param.describes_input];
    if (param.is_input_columns || param.is_input_last_axis)
      return columns_for(param, file, is_given ? &given->second : nullptr);
    const ParamValue length = static_cast<std::int64_t>(file.header().size);
    if (is_given && !(param.is_input_length && parse_value(param, given->second) == length)) {
      throw InputError(
          fmt::format("--param={} shapes generated data, which '{}' replaces; leave it out",
                      param.name, file.path().string()));
    }
    if (param.is_input_length) return length;
  }
  return is_given ? parse_value(param, given->second) : param.default_value;
}

}  // namespace

std::vector<Selection> each_setting(const Workload& workload, const Selection& selection) {
  std::vector<Selection> settings{selection};
  for (const Param& param : workload.params) {
    const auto given = selection.params.find(param.name);
    if (given == selection.params.end()) continue;
    const auto values = values_in(param, given->second);
    if (settings.size() * values.size() > most_sizes) {
      throw InputError(fmt::format(
          "--param: these values make more than {} combinations; sweep fewer", most_sizes));
    }
    for (Selection one : std::exchange(settings, {})) {
      for (const std::string& value : values) {
        one.params[param.name] = value;
        settings.push_back(one);
      }
    }
  }
  return settings;
}

std::vector<std::string> swept_in(const std::vector<Selection>& settings) {
  std::vector<std::string> swept;
  for (const auto& [key, value] : settings.front().params) {
    if (value != settings.back().params.at(key)) swept.push_back(key);
  }
  return swept;
}

std::optional<std::string> choice_meant_for_others(const Workload& workload,
                                                   const std::vector<const Workload*>& all,
                                                   const Selection& selection) {
  for (const Param& param : workload.params) {
    if (!selection.params.contains(param.name)) continue;
    for (const std::string& value : split(selection.params.at(param.name), ',')) {
      const auto offers = [&](const Workload* one) {
        const auto same = std::ranges::find(one->params, param.name, &Param::name);
        return same != one->params.end() && std::ranges::count(same->choices, value) > 0;
      };
      if (!offers(&workload) && std::ranges::any_of(all, offers)) return param.name + '=' + value;
    }
  }
  return std::nullopt;
}

std::vector<std::string> replaced_params(const Workload& workload, std::size_t files) {
  std::vector<std::string> names;
  for (const Param& param : workload.params) {
    const bool is_set_by_file =
        param.is_input_length || param.is_input_columns || param.is_input_last_axis;
    if (param.describes_input && *param.describes_input < files && !is_set_by_file)
      names.push_back(param.name);
  }
  return names;
}

SeriesId series_for(const Workload& workload, DType dtype, const Selection& selection,
                    const std::vector<NpyFile>& files) {
  SeriesId series{.workload = workload.name, .dtype = dtype};
  for (const Param& param : workload.params) {
    const ParamValue value = value_for(param, selection, files);
    if (param.is_optional && value == param.default_value) continue;
    series.params[param.name] = value;
    if (value != param.default_value) {
      series.suffix += fmt::format("/{}:{}", param.name, text_of(value));
    }
  }
  if (selection.cache != Cache::warm) series.suffix += "/cache:" + name_of(selection.cache);
  return series;
}

}  // namespace gpubench
