#include "src/report/sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/analysis/series.hpp"
#include "src/analysis/warnings.hpp"
#include "src/io/strings.hpp"
#include "src/io/units.hpp"
#include "src/report/sentences.hpp"

namespace gpubench {
namespace {

std::string subject_of(const SweepId& id, const RunSettings& settings) {
  std::vector<std::string> details;
  if (!id.along.empty()) details.push_back("size " + format_size(id.size));
  for (const auto& [key, value] : id.series.params) details.push_back(key + "=" + text_of(value));
  details.push_back(name_of(settings.cache) + " cache");
  if (!settings.inputs.empty()) details.push_back("data from " + listed(settings.inputs, "and"));
  return fmt::format("median time for one call ({})", fmt::join(details, ", "));
}

std::vector<Finding> findings_of(const Series& series, const Results& results) {
  std::vector<Finding> findings;
  bool compares_gpu = false;
  for (const Crossover& crossover : crossovers_of(series)) {
    findings.push_back(
        {sentence_for(crossover, series, results), reason_for(crossover, series, results)});
    compares_gpu = compares_gpu || crossover.pairing.challenger.target == Target::gpu;
  }
  for (const Reuse& reuse : reuse_in(series, results))
    findings.push_back({sentence_for(reuse, series, results)});
  const auto cpu_variants = variants_in(series, Target::cpu);
  if (compares_gpu && cpu_variants.size() == 1)
    findings.push_back({fmt::format("The CPU here is the {} variant alone.", cpu_variants[0])});
  const auto disturbed = std::ranges::count_if(series.rows, [](const Row* row) {
    const auto seen = disturbances_in(*row);
    return seen.contains(Disturbance::cpu_loaded) || seen.contains(Disturbance::gpu_busy);
  });
  if (disturbed > 0 && !findings.empty()) {
    findings.push_back({fmt::format(
        "Warning: other work disturbed {} of these {} times, which may skew the verdicts.",
        disturbed, series.rows.size())});
  }
  for (const Warning& doubt : doubts_about(series, results))
    findings.push_back({"Warning: " + doubt.message + '.'});
  return findings;
}

}  // namespace

std::vector<Section> sections_of(const Results& results) {
  std::vector<Section> sections;
  for (const Series& series : along_longest_axes(results)) {
    sections.push_back(
        {fmt::format("{} {}", series.id.series.workload, name_of(series.id.series.dtype)),
         subject_of(series.id, results.settings), table_of(series, results),
         notes_on(series, results), findings_of(series, results)});
  }
  return sections;
}

}  // namespace gpubench
