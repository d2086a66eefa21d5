#include "src/cli/options.hpp"

#include "src/cli/flags.hpp"
#include "src/host/host.hpp"
#include "src/io/files.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr int most_threads = 1024;
constexpr double shortest_launch_limit = 1e-3;

constexpr const char* examples = R"(
Examples:
  gpubench --filter=histc --sizes=1e1..1e8               from what size does the GPU pay?
  gpubench --filter=gemm --dtype=f32                     another workload and type
  gpubench --filter=intensity --param=ops=1..1024:x2     from how much arithmetic?
  gpubench --filter=histc --input=image.npy --save-output=out
  gpubench --gpu-from=results/all.json                   with no GPU: would renting one help?
  gpubench predict --bytes-in=400MB --flops=2e8          for a job that has no kernel yet
  gpubench why train.py --epochs 1                       why is my own program slow?
  gpubench compare old/ new/ --threshold=10%             did anything get slower?
  gpubench --json=run.json && gpubench-plot run.json -o run.png

Exit status: 0 done; 1 a wrong result, failed point or regression; 2 a bad argument or file, or
nothing could be run; 3 the GPU was required and is not usable; 130 interrupted.
)";

/// Adds to `chosen` without repeats; "all" adds every choice.
template <class Choice, std::size_t Count>
void add_choices(std::vector<Choice>& chosen, Text text, Text flag,
                 const std::array<Choice, Count>& choices) {
  for (Text item : split(text, ',')) {
    for (const Choice choice : choices) {
      if (item == "all" || parse_choice(item, flag, choices) == choice) add_once(chosen, choice);
    }
  }
}

void add_param(Selection& selection, Text text, Text flag) {
  const auto [key, value] = parse_key_value(text, flag);
  if (const auto [known, is_new] = selection.params.emplace(key, value); known->second != value) {
    throw InputError(fmt::format("{}: {} is given as both '{}' and '{}'; give it once", flag, key,
                                 known->second, value));
  }
}

void add_selection_flags(CLI::App& app, Selection& selection) {
  Flags flags(app, "What to measure");
  flags.add("--filter", "REGEX", "Workloads whose name matches",
            [&](Text text, Text) { selection.filter = text; });
  flags.add("--sizes", "SPEC", "1e1..1e8, 2^10..2^26, 1e3..1e6:x2, 1000,5e4,2M",
            [&](Text text, Text) { selection.sizes = parse_sizes(text); });
  flags.add("--dtype", "LIST", "f32, f64, i32, u8, ... or all (the workload's first)",
            [&](Text text, Text flag) {
              selection.dtypes.clear();
              selection.all_dtypes = std::ranges::count(split(text, ','), "all") > 0;
              add_choices(selection.dtypes, text, flag, all_dtypes);
              if (selection.all_dtypes) selection.dtypes.clear();
            });
  flags.add("--variants", "LIST", "Variants, or all (serial,openmp,openmp-tuned,cuda)",
            [&](Text text, Text) {
              selection.variants = split(text, ',');
              selection.all_variants = std::erase(selection.variants, "all") > 0;
            });
  flags.add("--transfer", "LIST", "(pinned,pageable,staged), overlap, mapped or all",
            [&](Text text, Text flag) {
              selection.transfers.clear();
              add_choices(selection.transfers, text, flag, all_transfers);
            });
  flags.add("--param", "KEY=VALUE", "A workload's setting, or a sweep: ops=1..1024:x2",
            [&](Text text, Text flag) { add_param(selection, text, flag); });
  flags.add("--input", "FILE.npy", "Your data, once for each input; sets size and type",
            [&](Text text, Text) { selection.inputs.push_back(text); });
  flags.add("--cache", "warm|cold", "cold evicts the data before every call (warm)",
            [&](Text text, Text flag) {
              selection.cache = parse_choice(text, flag, std::array{Cache::warm, Cache::cold});
            });
}

void add_machine_flags(CLI::App& app, Options& options) {
  Environment& environment = options.config.environment;
  Flags flags(app, "How to measure");
  flags.add("--threads", "N", "OpenMP threads (what affinity and the CPU quota allow)",
            [&](Text text, Text flag) {
              options.config.threads = parse_whole(text, flag, 1, most_threads);
            });
  flags.add("--simd", "SET", "Widest instructions: baseline, avx2 or avx512",
            [&](Text text, Text flag) {
              options.config.simd =
                  parse_choice(text, flag, std::array{Simd::baseline, Simd::avx2, Simd::avx512});
            });
  flags.add("--blas", "FILE", "Another BLAS to call, such as libmkl_rt.so (the build's)",
            [&](Text text, Text) {
              // The loader would not look in the current folder.
              std::error_code unreadable;
              const bool is_here = std::filesystem::is_regular_file(text, unreadable);
              options.config.blas = is_here ? std::filesystem::absolute(text).string() : text;
            });
  flags.add("--device", "N", "Which GPU (0)", [&](Text text, Text flag) {
    options.config.device = static_cast<int>(parse_whole(text, flag, 0, 1023));
  });
  flags.add_switch("--require-gpu", "No usable GPU is an error", options.config.require_gpu);
  flags.add_switch("--no-ceilings", "Skip the ceilings, and so the shares of them",
                   options.no_ceilings);
  flags.add_switch("--no-refine", "Only the sweep: nothing is measured again", options.no_refine);
  flags.add_switch("--quick", "For compare: short samples, no ceilings, no added sizes",
                   options.quick);
  flags.add_switch("--no-guard-zones", "Exact allocations, for compute-sanitizer or ASan",
                   environment.no_guard_zones);
  flags.add_switch("--in-process", "No worker process, for a debugger or profiler",
                   options.in_process);
  flags.add("--gpu-from", "FILE", "Race this CPU against the GPU of a saved run",
            [&](Text text, Text) { options.config.gpu_from = own_or_shipped(text); });
  flags.add("--seed", "N", "For generated data (0)", [&](Text text, Text flag) {
    options.config.selection.seed = parse_whole(text, flag, 0);
  });
  flags.add("--max-time", "SECONDS", "Time allowed for one variant at one size (30)",
            [&](Text text, Text flag) { environment.max_time = parse_seconds(text, flag); });
  flags.add("--max-memory", "BYTES", "Host memory allowed, as 8GB (90% of what is available)",
            [&](Text text, Text flag) { options.config.max_memory = parse_bytes(text, flag); });
  flags.add("--max-launch-time", "SECONDS", "Long GPU work is split into launches this short (0.1)",
            [&](Text text, Text flag) {
              environment.max_launch_time = parse_seconds(text, flag);
              if (environment.max_launch_time < shortest_launch_limit) {
                throw InputError(
                    fmt::format("{}: '{}' is too small; it must be at least 1ms", flag, text));
              }
            });
}

void add_output_flags(CLI::App& app, Options& options) {
  Outputs& outputs = options.outputs;
  Flags flags(app, "Results");
  flags.add_switch("--verbose", "Every table, verdict, share and first call", options.verbose);
  flags.add("--json", "FILE", "Write JSON; - for standard output",
            [&](Text text, Text) { outputs.files.push_back({text, Format::json}); });
  flags.add("--save-output", "DIR", "Save each variant's result as .npy",
            [&](Text text, Text) { outputs.results_folder = text; });
  flags.add("--save-input", "DIR", "Save the inputs as .npy",
            [&](Text text, Text) { outputs.inputs_folder = text; });
}

bool is_standard_output(const OutputFile& file) {
  std::error_code absent;
  return file.path == "-" || file.path == "/dev/stdout" || file.path == "/dev/fd/1" ||
         file.path == "/proc/self/fd/1" ||
         (std::filesystem::is_regular_file(file.path, absent) &&
          std::filesystem::equivalent(file.path, "/dev/stdout", absent));
}

/// An output file that is standard output, by any name, replaces the table there.
void claim_standard_output(Outputs& outputs) {
  for (const OutputFile& file : outputs.files) {
    if (!is_standard_output(file)) continue;
    if (outputs.standard_output != Format::console && outputs.standard_output != file.format) {
      throw InputError("standard output can hold one format; write the other to a file");
    }
    outputs.standard_output = file.format;
  }
  std::erase_if(outputs.files, is_standard_output);
}

void require_one_format_each(const std::vector<OutputFile>& files) {
  const auto place = [](const OutputFile& file) {
    std::error_code unreachable;  // such a path is refused later
    return std::filesystem::weakly_canonical(std::filesystem::path(".") / file.path, unreachable);
  };
  for (const OutputFile& one : files) {
    for (const OutputFile& other : files) {
      if (one.format != other.format && place(one) == place(other)) {
        throw InputError(fmt::format("'{}' is given for both {} and {}; give each its own file",
                                     one.path, name_of(one.format), name_of(other.format)));
      }
    }
  }
}

void require_consistent(const Options& options) {
  const Job& job = options.job;
  if (options.command == Command::predict && job.bytes_in + job.bytes_out + job.flops == 0)
    throw InputError("predict needs a job: give --bytes-in, --bytes-out or --flops");
  if (options.config.gpu_from.empty()) return;
  if (options.config.require_gpu)
    throw InputError("--gpu-from takes the place of a GPU; leave out --require-gpu");
}

/// CLI11 would take the next argument as the value of "--flag=".
void require_values(std::span<const char* const> arguments) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') + 1 == argument.size()) {
      throw InputError(fmt::format("{} has no value; give one, or leave the flag out", argument));
    }
  }
}

/// Where the program after `why` begins, as none of its arguments is for gpubench.
std::size_t start_of_program(std::span<const char* const> arguments) {
  bool follows_why = false;
  for (std::size_t k = 1; k < arguments.size(); ++k) {
    const std::string_view argument = arguments[k];
    if (argument == "--json" || argument == "--format" || argument == "--seconds") {
      ++k;
    } else if (argument == "--" || argument == "-m" || !argument.starts_with('-')) {
      if (follows_why) return k;
      if (argument != "why") break;
      follows_why = true;
    }
  }
  return arguments.size();
}

}  // namespace

Options parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app(
      "Runs the same verified work on serial CPU, OpenMP and CUDA, and says from what size\nthe "
      "GPU pays. Defaults are in brackets.\n",
      argc > 0 ? std::filesystem::path(*argv).filename().string() : "gpubench");
  app.footer(examples);
  app.get_formatter()->column_width(44);
  app.set_version_flag("--version", fmt::format("gpubench {} ({} CUDA)", GPUBENCH_VERSION,
                                                has_cuda() ? "with" : "without"));
  add_selection_flags(app, options.config.selection);
  add_machine_flags(app, options);
  add_output_flags(app, options);
  GoogleBenchmarkFlags google_flags(app, options);
  add_subcommands(app, options);

  const std::span arguments(argv, argc);
  const auto own = arguments.first(start_of_program(arguments));
  options.program.assign(own.end(), arguments.end());
  require_values(own);
  try {
    app.parse(static_cast<int>(own.size()), argv);
  } catch (const CLI::CallForHelp&) {
    return {.command = Command::show_text, .text = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.command = Command::show_text, .text = std::string(version.what()) + '\n'};
  } catch (const CLI::ExtrasError&) {
    const std::string first = app.remaining(true).front();
    if (std::ranges::count(registered_workloads(), first, &Workload::name) > 0)
      throw InputError(fmt::format("'{0}' is a workload; write --filter={0}", first));
    throw InputError(fmt::format("'{}' is not {}; see 'gpubench --help'", first,
                                 first.starts_with('-') ? "an option" : "a command here"));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'gpubench --help'", error.what()));
  }
  google_flags.finish();
  require_only_its_flags(app, options);
  require_consistent(options);
  claim_standard_output(options.outputs);
  require_one_format_each(options.outputs.files);
  return options;
}

}  // namespace gpubench
