#include "src/cli/publisher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/cli/process.hpp"
#include "src/findings/warnings.hpp"
#include "src/io/files.hpp"
#include "src/render/report.hpp"

namespace gpubench {

namespace fs = std::filesystem;

void require_safe(const fs::path& path, const Options& options) {
  require_writable(path);
  const auto refuse_if = [&](const std::string& input, const char* what) {
    if (std::error_code missing; fs::equivalent(path, input, missing)) {
      throw InputError(fmt::format("writing '{}' would replace {} file; choose another place",
                                   path.string(), what));
    }
  };
  for (const std::string& input : options.config.selection.inputs) refuse_if(input, "an --input");
  refuse_if(options.config.gpu_from, "the --gpu-from");
  refuse_if(options.saved_run, "the --from");
  refuse_if(options.comparing.old_runs, "the OLD");
  refuse_if(options.comparing.new_runs, "the NEW");
}

Publisher::Publisher(const Options& options, Render for_console)
    : outputs_(options.outputs), for_console_(std::move(for_console)) {
  for (const OutputFile& file : outputs_.files) require_safe(file.path, options);
}

template <class Write>
bool Publisher::attempt(const Write& write) {
  try {
    write();
    return true;
  } catch (const std::exception& error) {
    notice(error.what());
    wrote_everything_ = false;
    return false;
  }
}

std::string Publisher::render(const Results& results, Format format) const {
  if (format == Format::json) return strict_text(json_of(results));
  return format == Format::csv ? csv_of(results) : for_console_(results);
}

void Publisher::publish(const Results& results) {
  for (const OutputFile& file : outputs_.files) {
    const std::string text = render(results, file.format);
    if (attempt([&] { write_atomically(file.path, {text}); })) continue;
    attempt([&] {
      const fs::path elsewhere =
          fs::temp_directory_path() /
          fmt::format("gpubench-{}-{}", getpid(), fs::path(file.path).filename().string());
      write_atomically(elsewhere, {text});
      notice(fmt::format("the results are in '{}' instead", elsewhere.string()));
    });
  }
  for (const Warning& warning : warnings_in(results)) notice("warning: " + warning.message);
  attempt([&] { print_result(render(results, outputs_.standard_output)); });
  const bool has_csv = outputs_.standard_output == Format::csv ||
                       std::ranges::count(outputs_.files, Format::csv, &OutputFile::format) > 0;
  if (has_csv && results.recording)
    notice(
        "this CSV has only the live rows; 'gpubench report --format=csv' adds the recorded ones");
}

}  // namespace gpubench
