#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "gpubench/errors.hpp"
#include "src/cli/options.hpp"
#include "src/cli/process.hpp"
#include "src/cli/relay.hpp"
#include "src/cli/traced_run.hpp"
#include "src/host/child.hpp"
#include "src/io/files.hpp"
#include "src/render/why.hpp"

namespace gpubench {
namespace {

bool exists(const std::string& file) { return access(file.c_str(), F_OK) == 0; }

/// A script runs in the Python that gpubench is installed in, or else in the first on PATH.
/// After "--", whatever a shell could run is run as it is.
std::vector<std::string> command_for(std::vector<std::string> words) {
  const bool is_as_typed = !words.empty() && words[0] == "--";
  if (is_as_typed) words.erase(words.begin());
  if (words.empty())
    throw InputError(
        "why needs a program, as in 'gpubench why train.py' or 'gpubench why -- ./simulate'");
  const std::string& first = words[0];
  const bool runs_itself =
      is_as_typed && first.find('/') != std::string::npos && access(first.c_str(), X_OK) == 0;
  if (first == "-m" || (first.ends_with(".py") && exists(first) && !runs_itself)) {
    const std::string own = variable("GPUBENCH_PYTHON");
    words.insert(words.begin(), own.empty() ? "python3" : own);
  }
  return words;
}

std::string why_it_cannot_run(const std::string& program, const std::error_code& error) {
  if (!exists(program)) return error.message();
  const bool is_executable = access(program.c_str(), X_OK) == 0;
  if (is_executable && program.find('/') == std::string::npos)
    return "it is not on PATH; write ./" + program;
  if (is_executable && error.value() == ENOENT)
    return "the interpreter on its first line is not there; has it Windows line endings?";
  return "it is not a program; compile it, or name its interpreter, as in 'gpubench why -- python3 "
         "FILE'";
}

void publish(const trace::Trace& trace, const Options& options) {
  const why::Diagnosis diagnosis = why::diagnose(trace);
  if (diagnosis.findings.empty()) {
    notice(why::trouble_with(trace, diagnosis));
  } else {
    const auto render =
        options.report_format == ReportFormat::markdown ? why::markdown : why::console_text;
    // The program may have left a line unfinished, and its source may not be UTF-8.
    const std::string text =
        (isatty(STDERR_FILENO) == 1 ? "\n" : "") + render(trace, diagnosis, detail_of(options));
    static_cast<void>(std::fputs(valid_utf8(text).c_str(), stderr));
  }
  const std::string json = strict_text(why::json(trace, diagnosis));
  for (const OutputFile& file : options.outputs.files) write_atomically(file.path, {json});
  if (options.outputs.standard_output == Format::json) print_result(json);
}

}  // namespace

ExitStatus why_command(const Options& options) {
  for (const OutputFile& file : options.outputs.files) {
    // As when --json is taken for a switch.
    if (file.path.ends_with(".py") ||
        (std::filesystem::is_regular_file(file.path) && access(file.path.c_str(), X_OK) == 0))
      throw InputError(fmt::format(
          "--json would overwrite '{}'; write --json=FILE before the program", file.path));
    require_writable(file.path);
  }
  const std::vector<std::string> command = command_for(options.program);
  // For recording the traces that the tests replay. The program does not inherit the file.
  std::FILE* const events = std::fopen(variable("GPUBENCH_EVENTS").c_str(), "we");
  trace::Trace trace;
  try {
    trace = run_traced(command, options.seconds, [events](const trace::Event& event) {
      if (events != nullptr) static_cast<void>(std::fwrite(&event, sizeof(event), 1, events));
    });
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot run '{}': {}", command[0],
                                 why_it_cannot_run(command[0], error.code())));
  }
  if (events != nullptr) static_cast<void>(std::fclose(events));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  publish(trace, options);
  if (trace.ending == trace::Ending::signalled) die_of(trace.exit_status - 128);
  return trace.ending == trace::Ending::stopped ? ExitStatus::done
                                                : static_cast<ExitStatus>(trace.exit_status);
}

}  // namespace gpubench
