#include "src/render/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "src/io/strings.hpp"

namespace gpubench {
namespace {

constexpr std::array csv_columns{"name",
                                 "iterations",
                                 "real_time",
                                 "cpu_time",
                                 "time_unit",
                                 "bytes_per_second",
                                 "items_per_second",
                                 "label",
                                 "error_occurred",
                                 "error_message",
                                 "workload",
                                 "dtype",
                                 "variant",
                                 "size",
                                 "timer",
                                 "transfer",
                                 "ci_low",
                                 "ci_high",
                                 "recorded_on",
                                 "threads_used",
                                 "way",
                                 "interpolated_from",
                                 "file",
                                 "refined_time"};

std::string cell(const auto& value) {
  if (value.is_null()) return "";
  if (value.is_number() || value.is_boolean()) return value.dump();
  const std::string text =
      printable(value.is_string() ? value.template get<std::string>() : value.dump());
  const bool is_like_a_formula = trimmed(text).find_first_of("=+-@") == 0;
  std::string quoted = is_like_a_formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

template <class AnyJson>
std::string csv_row(AnyJson entry) {
  if (entry.contains("refined")) entry["refined_time"] = AnyJson(entry["refined"]["real_time"]);
  const auto cells = names_of(csv_columns, [&](const char* key) { return cell(entry[key]); });
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

std::string csv_header() { return fmt::format("{}\n", fmt::join(csv_columns, ",")); }

std::string csv_of(const Results& results) {
  const Json file = json_of(results);
  std::string text = csv_header();
  for (const Json& entry : file["benchmarks"]) text += csv_row(entry);
  return text;
}

std::string csv_rows_in(const nlohmann::json& file, const std::string& name,
                        const Pattern& workloads) {
  std::string text;
  const auto add = [&](const nlohmann::json& entries) {
    for (nlohmann::json entry : entries) {
      entry["file"] = name;
      if (workloads.is_in(entry.value("workload", ""))) text += csv_row(entry);
    }
  };
  add(file["benchmarks"]);
  if (const auto& own = file["gpubench"];
      own.contains("recorded_gpu") && own["recorded_gpu"].is_object())
    add(own["recorded_gpu"]["rows"]);
  return text;
}

}  // namespace gpubench
