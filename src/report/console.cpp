#include "src/report/console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/analysis/sweeps.hpp"
#include "src/analysis/warnings.hpp"
#include "src/report/machine_text.hpp"
#include "src/report/notes.hpp"
#include "src/report/sentences.hpp"
#include "src/report/summary.hpp"
#include "src/report/table.hpp"
#include "src/text/strings.hpp"
#include "src/text/units.hpp"

namespace gpubench {
namespace {

std::string title_of(const Series& series, const RunSettings& settings) {
  std::vector<std::string> details;
  if (!series.along.empty()) details.push_back("size " + format_size(series.size));
  for (const auto& [key, value] : series.id.params) details.push_back(key + "=" + text_of(value));
  details.push_back(name_of(settings.cache) + " cache");
  if (!settings.inputs.empty()) details.push_back("data from " + listed(settings.inputs, "and"));
  return wrapped(printable(fmt::format("{} {}: median time for one call ({})", series.id.workload,
                                       name_of(series.id.dtype), fmt::join(details, ", "))));
}

std::string verdicts(const Series& series, const Results& results) {
  std::string text;
  bool compares_gpu = false;
  for (const Crossover& crossover : crossovers_of(series)) {
    text += note(sentence_for(crossover, series));
    compares_gpu = compares_gpu || crossover.baseline == "cpu";
  }
  const auto cpu_variants = variants_in(series, Target::cpu);
  if (compares_gpu && cpu_variants.size() == 1) {
    text += note(fmt::format("The CPU here is the {} variant alone.", cpu_variants[0]));
  }
  for (const Warning& doubt : doubts_about(series, results))
    text += note("Warning: " + doubt.message + '.');
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string console_report(const Results& results) {
  if (results.rows.empty()) return "";
  std::string text = machine_lines(results);
  for (const Series& series : along_longest_axes(results)) {
    text += '\n' + title_of(series, results.settings) + '\n' + table_of(series);
    if (!series.rows.empty()) text += '\n';
    text += notes_on(series, results) + verdicts(series, results);
  }
  if (const std::string summary = summary_of(results); !summary.empty()) text += '\n' + summary;
  if (results.interrupted) text += "\nInterrupted: only the finished measurements are shown.\n";
  return text;
}

}  // namespace gpubench
