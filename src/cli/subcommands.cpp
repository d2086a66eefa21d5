// The commands besides measuring, and the flags that each takes.

#include "src/cli/flags.hpp"
#include "src/io/files.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr double most_flops = 1e24;

/// Those of gpubench's top-level flags that this command takes too.
std::vector<std::string> shared_flags(const Options& options, Command command) {
  if (command == Command::report) return {"--filter", "--verbose"};
  if (command == Command::list || command == Command::compare) return {"--filter", "--json"};
  if (command == Command::why || (command == Command::predict && !options.saved_run.empty()))
    return {"--json", "--verbose"};
  std::vector<std::string> flags{"--threads",     "--simd",       "--device",
                                 "--require-gpu", "--max-memory", "--json"};
  if (command == Command::predict) flags.insert(flags.end(), {"--gpu-from", "--verbose"});
  if (command == Command::machine) flags.insert(flags.end(), {"--blas", "--in-process"});
  return flags;
}

CLI::App& add_command(CLI::App& app, Text name, Text help, Command command, Options& options) {
  const auto shared = shared_flags(options, command);
  const char* const also = command == Command::list || command == Command::machine ? "" : "also ";
  return *app.add_subcommand(name, help)
              ->fallthrough()
              ->footer(wrapped(fmt::format("It {}takes {}; see 'gpubench --help'.", also,
                                           listed(shared, "and"))))
              ->callback([&options, command] { options.command = command; });
}

void add_report_flags(CLI::App& command, Options& options) {
  command.add_option("FILE", options.reported_runs, "One or more, from gpubench --json")
      ->required();
  Flags(command, "Options")
      .add("--format", "FORMAT", "(table), markdown, csv or json", [&](Text text, Text flag) {
        using enum ReportFormat;
        options.report_format = parse_choice(text, flag, std::array{table, markdown, csv, json});
      });
}

void add_compare_flags(CLI::App& command, Options& options) {
  Comparing& comparing = options.comparing;
  command.add_option("OLD", comparing.old_runs, "Google Benchmark JSON, or a folder of runs")
      ->required();
  command.add_option("NEW", comparing.new_runs, "The same, after the change")->required();
  Flags flags(command, "Options");
  flags.add("--threshold", "SHARE", "The change that counts, as 10% or 0.1 (10%)",
            [&](Text text, Text flag) { comparing.policy.threshold = parse_share(text, flag); });
  flags.add_switch("--allow-missing", "Pass even if rows have gone missing",
                   comparing.policy.allows_missing);
  flags.add_switch("--fail-on-unclear", "Fail past the threshold, even within the noise",
                   comparing.policy.fails_on_unclear);
  flags.add_switch("--fail-on-crossover", "Fail if a crossover has moved past its intervals",
                   comparing.policy.fails_on_crossover);
  flags.add("--ignore", "REGEX", "Leave out the rows whose name matches",
            [&](Text text, Text) { comparing.ignored = text; });
  flags.add_switch("--all", "Show every row, not only the worst", comparing.shows_all);
  flags.add("--format", "FORMAT", "(table), markdown or json", [&](Text text, Text flag) {
    options.report_format = parse_choice(
        text, flag, std::array{ReportFormat::table, ReportFormat::markdown, ReportFormat::json});
  });
}

void add_why_flags(CLI::App& command, Options& options) {
  Flags flags(command, "Options");
  flags.add("--format", "FORMAT", "(table) or markdown", [&](Text text, Text flag) {
    options.report_format =
        parse_choice(text, flag, std::array{ReportFormat::table, ReportFormat::markdown});
  });
  flags.add("--seconds", "N", "Stop the program after this long",
            [&](Text text, Text flag) { options.seconds = parse_seconds(text, flag); });
  command.footer(
      "  gpubench why [OPTIONS] SCRIPT.py [ARGUMENT...]\n  gpubench why [OPTIONS] -- COMMAND "
      "[ARGUMENT...]\n\n"
      "The answer goes to standard error, and the exit status is the program's.\n" +
      command.get_footer());
}

double parse_flops(Text text, Text flag) {
  const bool has_suffix = text.find_first_of("kKMGT^") != std::string::npos;
  const double flops =
      has_suffix ? static_cast<double>(parse_whole(text, flag, 0)) : parse_real(text, flag);
  if (flops < 0 || flops > most_flops)
    throw InputError(fmt::format("{}: '{}' is not from 0 to 1e24", flag, text));
  return flops;
}

void add_predict_flags(CLI::App& command, Options& options) {
  Job& job = options.job;
  job.knows_flops = job.knows_bytes = false;
  const auto into = [&job](double& bytes) {
    return [&job, &bytes](Text text, Text flag) {
      bytes = parse_bytes(text, flag, Zero::allowed);
      job.knows_bytes = true;
    };
  };
  Flags flags(command, "The job");
  flags.add("--bytes-in", "BYTES", "What must go to the GPU, as 400MB", into(job.bytes_in));
  flags.add("--bytes-out", "BYTES", "What must come back", into(job.bytes_out));
  flags.add("--flops", "N", "Operations in one call; a multiply-add is two",
            [&](Text text, Text flag) {
              job.flops = parse_flops(text, flag);
              job.knows_flops = true;
            });
  flags.add("--dtype", "TYPE", "Their type: (f32), f64, f16, bf16, i32, i64 or u8",
            [&](Text text, Text flag) { job.dtype = parse_choice(text, flag, job_dtypes); });
  flags.add("--calls", "N", "Calls between one upload and one download (1)",
            [&](Text text, Text flag) { job.calls = parse_whole(text, flag, 1); });
  flags.add("--cpu-time", "TIME", "One call of your CPU code, as 12ms (estimated)",
            [&](Text text, Text flag) { job.cpu_time = parse_seconds(text, flag); });
  flags.add("--from", "FILE", "A saved run's ceilings (this machine's)",
            [&](Text text, Text) { options.saved_run = own_or_shipped(text); });
}

PcieLink parse_link(Text text, Text flag) {
  if (text == "shared") return {};
  for (int generation = 1; generation <= 6; ++generation) {
    for (int lanes = 1; lanes <= 16; lanes *= 2) {
      if (text == fmt::format("pcie{}x{}", generation, lanes)) return {generation, lanes};
    }
  }
  throw InputError(fmt::format("{}: '{}' is not a link such as pcie4x16, or shared", flag, text));
}

void add_card_flags(CLI::App& command, Options& options) {
  const auto card = [&options]() -> Card& {
    return options.card ? *options.card : options.card.emplace();
  };
  const auto plausible = [](double value, Text text, Text flag) {
    if (value < 1e6)
      throw InputError(
          fmt::format("{}: '{}' is under a million; add a unit, as in 448GB or 7.5T", flag, text));
    return value;
  };
  const auto rate = [=](Text text, Text flag) {
    return plausible(parse_flops(text, flag), text, flag);
  };
  const auto bytes = [=](Text text, Text flag) {
    const std::string amount = text.ends_with("/s") ? text.substr(0, text.size() - 2) : text;
    return plausible(static_cast<double>(parse_bytes(amount, flag)), text, flag);
  };
  Flags flags(command, "A GPU that you do not have");
  flags.add("--gpu", "NAME", "A card by its published figures, such as rtx-3060",
            [=](Text text, Text) { card().key = text; });
  flags.add("--gpu-bandwidth", "BYTES", "Of its memory, in a second, as 448GB",
            [=](Text text, Text flag) { card().bandwidth = bytes(text, flag); });
  flags.add("--gpu-f32", "N", "Its f32 operations in a second, as 7.5e12",
            [=](Text text, Text flag) { card().f32 = rate(text, flag); });
  flags.add("--gpu-f64", "N", "The same in f64",
            [=](Text text, Text flag) { card().f64 = rate(text, flag); });
  flags.add("--gpu-f16", "N", "The same in f16 or bf16, on its tensor cores",
            [=](Text text, Text flag) { card().f16 = rate(text, flag); });
  flags.add("--gpu-link", "LINK", "As pcie4x16, or shared for the host's memory",
            [=](Text text, Text flag) { card().link = parse_link(text, flag); });
  flags.add("--gpu-memory", "BYTES", "Its memory, as 8GB (enough)",
            [=](Text text, Text flag) { card().memory = bytes(text, flag); });
}

}  // namespace

void add_subcommands(CLI::App& app, Options& options) {
  add_command(app, "list", "Show the workloads and their settings", Command::list, options);
  add_command(app, "machine", "Measure the hardware's ceilings", Command::machine, options);
  add_report_flags(add_command(app, "report", "Show a saved run again", Command::report, options),
                   options);
  add_compare_flags(
      add_command(app, "compare", "Fail if NEW is slower than OLD", Command::compare, options),
      options);
  CLI::App& predict = add_command(app, "predict", "Estimate whether porting a job would pay",
                                  Command::predict, options);
  add_predict_flags(predict, options);
  add_card_flags(predict, options);
  add_why_flags(
      add_command(app, "why", "Run a program, and say where its time went", Command::why, options),
      options);
  app.require_subcommand(0, 1);
}

void require_only_its_flags(const CLI::App& app, const Options& options) {
  const auto allowed = shared_flags(options, options.command);
  const auto inherited = app.get_options();
  for (const CLI::App* command : app.get_subcommands()) {
    std::vector<std::string> own;
    for (const CLI::Option* option : command->get_options()) {
      // Newer versions of CLI11 list the program's flags among each command's.
      if (option->get_name().starts_with("--") && option->get_name() != "--help" &&
          std::ranges::count(inherited, option) == 0)
        own.push_back(option->get_name());
    }
    for (const CLI::Option* given : app.parse_order()) {
      const std::string name = given->get_name();
      if (std::ranges::count(allowed, name) > 0) continue;
      if (std::ranges::count(own, name) > 0)
        throw InputError(fmt::format("{} must come after '{}'", name, command->get_name()));
      own.insert(own.end(), allowed.begin(), allowed.end());
      const bool is_from_file = options.command == Command::predict && !options.saved_run.empty();
      throw InputError(fmt::format("'{}{}' does not take {}; it takes {}", command->get_name(),
                                   is_from_file ? " --from" : "", name, listed(own, "and")));
    }
  }
}

}  // namespace gpubench
