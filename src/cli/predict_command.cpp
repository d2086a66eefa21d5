#include <fmt/format.h>

#include "gpubench/errors.hpp"
#include "src/cli/options.hpp"
#include "src/cli/process.hpp"
#include "src/cli/publisher.hpp"
#include "src/io/files.hpp"
#include "src/io/strings.hpp"
#include "src/render/report.hpp"
#include "src/saved/reader.hpp"

namespace gpubench {
namespace {

/// The listed card of that name, if any, with the figures that the flags give in place of its own.
Card completed(Card given, const Options& options) {
  if (!options.config.gpu_from.empty() || options.config.require_gpu)
    throw InputError(
        "--gpu and its figures take the place of a GPU; leave out --gpu-from and --require-gpu");
  const Card* known = find_card(given.key);
  if (known == nullptr && (given.bandwidth == 0 || !given.link)) {
    throw InputError(fmt::format(
        "{}a card that is not listed needs --gpu-bandwidth, --gpu-link and --gpu-f32 or --gpu-f64; "
        "listed are {}",
        given.key.empty() ? "" : fmt::format("--gpu: '{}' is unknown, and ", given.key),
        listed(names_of(listed_cards(), &Card::key), "and")));
  }
  Card card = known != nullptr ? *known : Card{.name = given.key.empty() ? "your card" : given.key};
  for (const auto figure : {&Card::bandwidth, &Card::f32, &Card::f64, &Card::f16, &Card::memory}) {
    if (given.*figure > 0) card.*figure = given.*figure;
  }
  if (given.link) card.link = given.link;
  const auto [rate, name] = [&] {
    if (options.job.dtype == DType::f64) return std::pair(card.f64, "f64");
    if (!is_half_type(options.job.dtype)) return std::pair(card.f32, "f32");
    return std::pair(known != nullptr ? card.f32 : card.f16, "f16");
  }();
  if (options.job.flops > 0 && rate == 0) {
    throw InputError(
        fmt::format("the {0} rate of {1} is not known; give it with --gpu-{0}", name, card.name));
  }
  return card;
}

/// With a card, these also bound its copies from ordinary memory.
std::set<Ceiling> cpu_ceilings(const Options& options) {
  std::set<Ceiling> needed = cpu_ceilings_for(options.job);
  if (options.card) needed.insert({Ceiling::host_update_one, Ceiling::host_update_all});
  return needed;
}

Results measured_ceilings(const Options& options) {
  Config config = options.config;
  config.require_gpu = config.gpu_from.empty();
  std::set<Ceiling> ceilings = cpu_ceilings(options);
  if (!options.card) {
    ceilings.merge(ceilings_needed(options.job));
    ceilings.merge(ceilings_for_staging());
  }
  try {
    return measure_machine(ceilings, {}, config,
                           {.on_notice = notice, .on_progress = show_progress});
  } catch (const GpuUnavailable& error) {
    throw GpuUnavailable(
        fmt::format("{}; name a card, as --gpu=rtx-3060, or take a recorded one with "
                    "--gpu-from=results/all.json",
                    error.what()));
  }
}

void require_ceilings(const std::set<Ceiling>& needed, const Results& basis,
                      const Options& options) {
  for (const Ceiling ceiling : needed) {
    if (basis.ceilings.contains(ceiling)) continue;
    const std::string& file = options.saved_run.empty() && is_on_gpu(ceiling)
                                  ? options.config.gpu_from
                                  : options.saved_run;
    const std::string_view key = info_of(ceiling).key;
    throw InputError(
        file.empty()
            ? fmt::format(
                  "the ceiling {} could not be measured; free some memory, or raise --max-memory",
                  key)
            : fmt::format(
                  "'{}' lacks the ceiling {}; 'gpubench machine --json=FILE' saves them all", file,
                  key));
  }
}

PredictionSource basis_for(const Options& options) {
  PredictionSource basis{{}, options.saved_run};
  if (options.card) basis.card = completed(*options.card, options);
  Results& results = basis.results;
  results = basis.file.empty() ? measured_ceilings(options) : read_results(basis.file);
  if (basis.card) {
    require_ceilings(cpu_ceilings(options), results, options);
    results.ceilings = with_card(results.ceilings, *basis.card);
    results.recording.reset();
    return basis;
  }
  if (!machine_for(Target::gpu, results).gpu) {
    throw InputError(fmt::format("--from: '{}' was not measured on a GPU; results/all.json was",
                                 options.saved_run));
  }
  require_ceilings(ceilings_needed(options.job), results, options);
  return basis;
}

GpuMemory gpu_memory(const PredictionSource& basis) {
  if (const auto& card = basis.card) {
    return {card->memory > 0 ? card->memory : GpuMemory{}.bytes,
            card->link.value_or(PcieLink{}).lanes == 0};
  }
  const GpuInfo gpu = machine_for(Target::gpu, basis.results).gpu.value_or(GpuInfo{});
  return {static_cast<double>(gpu.memory_bytes), gpu.shares_host_memory};
}

}  // namespace

ExitStatus predict_command(const Options& options) {
  for (const OutputFile& file : options.outputs.files) require_safe(file.path, options);
  const PredictionSource basis = basis_for(options);
  const Prediction prediction = predict(options.job, basis.results.ceilings, gpu_memory(basis));
  const std::string json = strict_text(prediction_json(prediction, basis));
  for (const OutputFile& file : options.outputs.files) write_atomically(file.path, {json});
  print_result(options.outputs.standard_output == Format::json
                   ? json
                   : prediction_text(prediction, basis, detail_of(options)));
  return ExitStatus::done;
}

}  // namespace gpubench
