#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpubench/errors.hpp"
#include "src/cli/options.hpp"
#include "src/cli/process.hpp"
#include "src/findings/warnings.hpp"
#include "src/io/files.hpp"
#include "src/io/json.hpp"
#include "src/io/strings.hpp"
#include "src/render/sections.hpp"
#include "src/saved/reader.hpp"

namespace gpubench {
namespace {

std::string report_of(const Results& results, const Options& options) {
  if (options.report_format == ReportFormat::json) return strict_text(json_of(results));
  if (options.report_format == ReportFormat::markdown)
    return markdown_report(results, detail_of(options));
  return results.rows.empty() ? machine_report(results)
                              : console_report(results, detail_of(options));
}

}  // namespace

ExitStatus report_command(const Options& options) {
  const std::string& wanted = options.config.selection.filter;
  const Pattern filter(wanted, "--filter");
  const bool is_markdown = options.report_format == ReportFormat::markdown;
  if (options.report_format == ReportFormat::json && options.reported_runs.size() > 1)
    throw InputError("--format=json writes one run; give one file at a time");
  std::vector<std::string> workloads;
  std::vector<std::string> warnings;
  std::vector<std::string> reports;  // printed only if every file is good
  std::string csv = csv_header();
  for (const std::string& name : options.reported_runs) {
    const std::string path = own_or_shipped(name);
    const nlohmann::json file = read_json(path);
    Results results = results_in(file, path);
    for (const Row& row : results.rows) add_once(workloads, row.id.point.series.workload);
    results = only_workloads(std::move(results), filter);
    if (!wanted.empty() && results.rows.empty()) continue;
    const std::string source = options.reported_runs.size() > 1 ? name + ": " : "";
    for (const Warning& warning : warnings_in(results))
      warnings.push_back(source + warning.message);
    reports.emplace_back();
    if (options.report_format == ReportFormat::csv) {
      csv += csv_rows_in(file, name, filter);
      continue;
    }
    if (options.reported_runs.size() > 1)
      reports.back() =
          is_markdown ? markdown_text("From " + name) + ":\n\n" : paragraph("From " + name + ':');
    reports.back() += report_of(results, options);
  }
  if (reports.empty()) {
    throw InputError(fmt::format("--filter: '{}' matches no workload with saved times; it has {}",
                                 wanted, workloads.empty() ? "none" : listed(workloads, "and")));
  }
  for (const std::string& warning : is_markdown ? std::vector<std::string>{} : warnings)
    notice("warning: " + warning);
  print_result(options.report_format == ReportFormat::csv
                   ? csv
                   : fmt::format("{}", fmt::join(reports, "\n")));
  return ExitStatus::done;
}

}  // namespace gpubench
