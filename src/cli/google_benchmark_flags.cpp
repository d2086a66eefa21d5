// gpubench reads these itself: their syntax differs between the library's versions, and the
// library answers a bad value with its help text and exit status 0.
#include <cctype>

#include "src/cli/flags.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr std::array all_formats{Format::console, Format::json, Format::csv};
constexpr int most_repetitions = 100'000;

// Runs differ by more than a short median does, so a comparison gains more from many short runs.
constexpr std::size_t quick_samples = 7;
constexpr double quick_warm_up = 2e-3;

void read_min_time(Sampling& sampling, Text text, Text flag) {
  if (text.ends_with('x')) {
    sampling.exact_samples = parse_whole(text.substr(0, text.size() - 1), flag, 1, 100'000'000);
  } else {
    sampling.min_time = parse_seconds(text, flag, Zero::allowed);
  }
}

void also_from_environment(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (!option->get_name().starts_with("--benchmark_")) continue;
    std::string variable = option->get_name().substr(2);
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    option->envname(variable);
  }
}

}  // namespace

GoogleBenchmarkFlags::GoogleBenchmarkFlags(CLI::App& app, Options& options) : options_(&options) {
  Sampling& sampling = options.config.environment.sampling;
  Flags flags(app, "Google Benchmark's flags");
  flags.add("--benchmark_filter", "REGEX", "Rows whose name matches; -REGEX for the others",
            [&](Text text, Text) { options.config.selection.row_filter = text; });
  flags.add_switch("--benchmark_list_tests", "Print the rows' names and stop", list_tests_);
  flags.add("--benchmark_repetitions", "N", "Measure each row N times, and add aggregates",
            [&](Text text, Text flag) {
              options.config.schedule.repetitions = parse_whole(text, flag, 1, most_repetitions);
            });
  flags.add_switch("--benchmark_enable_random_interleaving", "Measure in random order",
                   options.config.schedule.interleave);
  flags.add_switch("--benchmark_report_aggregates_only", "Leave single repetitions out",
                   options.config.aggregates_only);
  min_time_ =
      flags.add("--benchmark_min_time", "TIME|Nx", "Sample each row this long (10ms), or N times",
                [&](Text text, Text flag) { read_min_time(sampling, text, flag); });
  warm_up_ = flags.add(
      "--benchmark_min_warmup_time", "TIME", "Warm each row up this long (5ms)",
      [&](Text text, Text flag) { sampling.warm_up = parse_seconds(text, flag, Zero::allowed); });
  flags.add_switch("--benchmark_dry_run", "Verify, and take one sample of each row",
                   options.dry_run);
  flags.add("--benchmark_format", "FORMAT", "Standard output: console, json or csv",
            [&](Text text, Text flag) {
              options.outputs.standard_output = parse_choice(text, flag, all_formats);
            });
  flags.add("--benchmark_out", "FILE", "Also write the results here",
            [this](Text text, Text) { out_ = text; });
  flags.add("--benchmark_out_format", "FORMAT", "That file: json, console or csv",
            [this](Text text, Text flag) { out_format_ = parse_choice(text, flag, all_formats); });
  flags.add("--benchmark_context", "KEY=VALUE,...", "Add to the JSON's context",
            [&](Text text, Text flag) {
              for (Text item : split(text, ',')) {
                auto [key, value] = parse_key_value(item, flag);
                options.config.context[key] = std::move(value);
              }
            });

  // These style a console table that gpubench does not print. Scripts that pass them still run.
  Flags hidden(app, "");
  hidden.add_switch("--benchmark_display_aggregates_only", "", without_effect_);
  hidden.add_switch("--benchmark_counters_tabular", "", without_effect_);
  hidden.add("--benchmark_color", "", "", [](Text, Text) {});
  hidden.add("--benchmark_time_unit", "", "", [](Text, Text) {});
  also_from_environment(app);
}

void GoogleBenchmarkFlags::finish() {
  if (options_->command != Command::measure) {  // variables set for measuring do not apply
    options_->outputs.standard_output = Format::console;
    options_->config.environment.sampling = {};
    return;
  }
  if (list_tests_ && !options_->outputs.files.empty())
    throw InputError("--benchmark_list_tests prints plain names; leave out --json");
  if (list_tests_) options_->command = Command::list_rows;
  if (!out_.empty()) options_->outputs.files.push_back({out_, out_format_});
  Config& config = options_->config;
  config.measures_ceilings = !options_->no_ceilings && !options_->quick && !options_->dry_run;
  if (options_->quick) {
    config.refining = Refining::confirm;
    if (min_time_->empty()) config.environment.sampling.exact_samples = quick_samples;
    if (warm_up_->empty()) config.environment.sampling.warm_up = quick_warm_up;
  }
  if (options_->no_refine || options_->dry_run) config.refining = Refining::none;
  if (options_->dry_run) {
    config.schedule.repetitions = 1;
    config.environment.sampling = {.warm_up = 0, .exact_samples = 1};
  }
}

}  // namespace gpubench
