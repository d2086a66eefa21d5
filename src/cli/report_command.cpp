#include "src/analysis/warnings.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/terminal.hpp"
#include "src/files/json_file.hpp"
#include "src/files/result_file.hpp"
#include "src/report/console.hpp"
#include "src/report/csv.hpp"
#include "src/report/machine_text.hpp"
#include "src/report/markdown.hpp"

namespace gpubench {

ExitStatus report_command(const Options& options) {
  const nlohmann::json file = read_json(options.saved_run);
  const Results results = results_in(file, options.saved_run);
  if (options.report_format == ReportFormat::markdown) {
    print_result(markdown_report(results));
    return ExitStatus::done;
  }
  if (options.report_format == ReportFormat::csv) {
    print_result(csv_of(file, true));
  } else {
    print_result(results.rows.empty() ? machine_report(results) : console_report(results));
  }
  for (const Warning& warning : warnings_in(results)) notice("warning: " + warning.message);
  return ExitStatus::done;
}

}  // namespace gpubench
