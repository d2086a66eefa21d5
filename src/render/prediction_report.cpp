#include "src/render/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/render/sections.hpp"

namespace gpubench {
namespace {

std::string verdict_of(const GpuEstimate& gpu) {
  constexpr std::array names{"cpu", "unclear", "gpu"};
  return names.at(static_cast<std::size_t>(gpu.lead));
}

double break_even_cpu_time(const Prediction& prediction, const GpuEstimate& gpu) {
  return gpu.seconds / static_cast<double>(prediction.job.calls);
}

std::string against(const CpuEstimate& cpu, const GpuEstimate& gpu) {
  const double speedup = cpu.seconds / gpu.seconds;
  const bool is_level = speedup <= worth_a_port && speedup * worth_a_port >= 1;
  return is_level ? "as fast as" : faster_or_slower(speedup) + " than";
}

std::string copies_of(const GpuEstimate& gpu) {
  return (gpu.transfer == Transfer::mapped ? "no" : name_of(gpu.transfer)) + " copies";
}

std::vector<std::string> flags_lacking(const Job& job) {
  if (!job.knows_flops) return {"--flops"};
  if (!job.knows_bytes) return {"--bytes-in", "--bytes-out"};
  return {};
}

/// For a job that is known only in part.
std::string bound_sentence(const Prediction& prediction, const GpuEstimate& gpu) {
  const double speedup = prediction.cpu.seconds / gpu.seconds;
  std::string outcome = fmt::format("it can pay only if the CPU takes over {} a call",
                                    format_time(break_even_cpu_time(prediction, gpu)));
  if (prediction.job.cpu_time) {
    outcome = speedup > 1 ? "its speed-up is at most " + format_ratio(speedup)
                          : "it cannot beat your code";
  }
  return fmt::format("With {}, the GPU takes at least {}, so {}.", copies_of(gpu),
                     format_time(gpu.seconds), outcome);
}

std::string sentence_for(const Prediction& prediction, const GpuEstimate& gpu) {
  if (!prediction.job.is_known()) return bound_sentence(prediction, gpu);
  if (const auto& tuned = prediction.tuned_cpu; tuned && is_untuned(prediction)) {
    return fmt::format("With {}, the GPU should be about {} tuned CPU code, and {} yours.",
                       copies_of(gpu), against(*tuned, gpu), against(prediction.cpu, gpu));
  }
  if (const auto& in_f32 = prediction.cpu_in_f32) {
    return fmt::format(
        "With {}, the GPU should be about {} the CPU at its bf16 peak, and {} at its f32 peak.",
        copies_of(gpu), against(prediction.cpu, gpu), against(*in_f32, gpu));
  }
  const std::string status =
      gpu.lead == Lead::level
          ? "it is too close to call"
          : "the GPU should be about " + faster_or_slower(prediction.cpu.seconds / gpu.seconds);
  const std::string by_calls =
      gpu.break_even_calls ? "It breaks even at " + counted(*gpu.break_even_calls, "call") + ", or"
                           : "More calls would not help. It breaks even";
  return fmt::format("With {}, {}. {} at a CPU time of {} a call.", copies_of(gpu), status,
                     by_calls, format_time(break_even_cpu_time(prediction, gpu)));
}

/// What to do before any port, or nothing.
std::vector<std::string> advice_for(const Prediction& prediction, const Ceilings& ceilings) {
  std::vector<std::string> advice;
  if (const auto& tuned = prediction.tuned_cpu; tuned && is_untuned(prediction)) {
    const double best = std::ranges::min(prediction.gpu, {}, &GpuEstimate::seconds).seconds;
    const bool would_win = tuned->seconds * worth_a_port < best;
    advice.push_back(fmt::format(
        "{} A call takes {}, but this much work needs only about {} on the CPU below{}. If that "
        "seems "
        "too little, check --flops and the bytes.",
        best * worth_a_port < tuned->seconds ? "Your CPU code is far from the CPU's limit."
                                             : "Tune your CPU code first.",
        format_time(prediction.cpu.call), format_time(tuned->call),
        would_win ? ", which would beat the GPU" : ""));
  }
  if (prediction.cpu_in_f32) {
    advice.emplace_back(
        "Real bf16 products stay far below the CPU's bf16 peak, and may be no faster than in f32. "
        "For one answer, time yours and give --cpu-time.");
  }
  const auto slower = weak_f64_factor(ceilings);
  if (slower && prediction.job.dtype == DType::f64 && prediction.job.flops > 0) {
    advice.push_back(fmt::format("This GPU does f64 {:.0f} times more slowly than f32{}.", *slower,
                                 prediction.gpu[0].call_bound == Bound::arithmetic
                                     ? ", so use f32 if it is precise enough"
                                     : ", though this job is not bound by it"));
  }
  if (!prediction.job.is_known()) {
    advice.push_back(fmt::format(
        "The job's {} not known, so these are only lower bounds. For an estimate, give {}.",
        prediction.job.knows_flops ? "data are" : "arithmetic is",
        listed(flags_lacking(prediction.job), "and")));
  }
  return advice;
}

std::string card_line(const Card& card, DType dtype, const Ceilings& ceilings) {
  std::vector parts{format_bytes(card.bandwidth) + "/s"};
  if (card.f32 > 0) parts.push_back("f32 " + format_flops(card.f32) + "/s");
  if (card.f64 > 0) parts.push_back("f64 " + format_flops(card.f64) + "/s");
  const auto half = ceilings.find(dtype == DType::f16 ? Ceiling::gpu_f16 : Ceiling::gpu_bf16);
  if (is_half_type(dtype) && half != ceilings.end()) {
    parts.push_back(half->second == card.f32
                        ? fmt::format("no tensor cores for {}", name_of(dtype))
                        : fmt::format("{} {}/s", name_of(dtype), format_flops(half->second)));
  }
  const auto [generation, lanes] = card.link.value_or(PcieLink{});
  parts.push_back(lanes == 0 ? "shared memory" : fmt::format("PCIe {} x{}", generation, lanes));
  if (card.memory > 0) parts.push_back(format_bytes(card.memory));
  return fmt::format("GPU: {}, not measured: {}", card.name, fmt::join(parts, ", "));
}

std::vector<std::string> hardware_of(const PredictionSource& basis, DType dtype) {
  auto lines = hardware_lines(basis.results);
  if (basis.card) lines = {lines[0], card_line(*basis.card, dtype, basis.results.ceilings)};
  return lines;
}

std::string reason_for(const Prediction& prediction, const GpuEstimate& gpu,
                       const Ceilings& ceilings) {
  const DType dtype = prediction.job.dtype;
  const CpuEstimate& cpu = prediction.cpu;
  if (!prediction.job.is_known()) {
    return fmt::format("A call takes at least {}; what binds the job depends on {}.",
                       format_time(gpu.call), listed(flags_lacking(prediction.job), "and"));
  }
  return fmt::format(
      "The {} {}, and it is bound by {}; the CPU takes {}, {}.",
      gpu.copies > 0 ? "copies take " + format_time(gpu.copies) + " of the GPU's" : "GPU takes",
      format_time(gpu.seconds), bound_text(gpu.bound, Target::gpu, dtype, ceilings),
      format_time(cpu.seconds),
      cpu.bound ? "bound by " + bound_text(*cpu.bound, Target::cpu, dtype, ceilings)
                : "by --cpu-time");
}

std::vector<std::string> assumptions(const Prediction& prediction, const PredictionSource& basis) {
  std::vector<std::string> all{
      prediction.fits ? "The data go up once and come down once, and each call is one kernel that "
                        "is waited for."
                      : "The data do not fit in the GPU's memory, so each call copies all of them, "
                        "in pieces that must be independent.",
      "A call reads its input once and writes its output once, in order, from memory and not from "
      "cache.",
      fmt::format("The kernel reaches the GPU's ceilings, a multiply-add counting as two FLOPs, "
                  "{}. Real kernels can be much slower.",
                  is_half_type(prediction.job.dtype) ? "in matrix products on any tensor cores"
                                                     : "with no tensor cores")};
  if (prediction.cpu.bound) {
    all.push_back(fmt::format(
        "The CPU's code reaches its ceilings too, on {}. If yours is slower, give --cpu-time.",
        prediction.cpu.uses_all_threads ? "all threads" : "one thread"));
  }
  const auto has = [&](Transfer transfer) {
    return std::ranges::count(prediction.gpu, transfer, &GpuEstimate::transfer) > 0;
  };
  if (has(Transfer::mapped))
    all.emplace_back("With no copies, the data are in managed or mapped memory from the start.");
  if (has(Transfer::staged)) {
    all.push_back(fmt::format(
        "Staged copies (gpubench/staged_copy.hpp) take {} of the GPU's host, and do not overlap.",
        counted(machine_for(Target::gpu, basis.results).threads, "thread")));
  }
  if (basis.card) {
    all.push_back(fmt::format(
        "The card reaches its published rates, i32 {:.0f}% and i64 {:.0f}% of that of f32, and "
        "copies {:.0f}% of its link's. A launch takes {}, and two small copies add {}.",
        100 * basis.card->shares.i32, 100 * basis.card->shares.i32 * i64_share,
        100 * link_efficiency, format_time(assumed_launch), format_time(assumed_small_copies)));
  }
  const auto& startup = basis.results.cuda_startup;
  all.push_back(fmt::format("CUDA's start-up{}, allocating and pinning are not counted.",
                            startup && !basis.card ? " (" + format_time(*startup) + ')' : ""));
  return all;
}

Grid grid_of(const Prediction& prediction) {
  const char* const kind = prediction.job.is_known() ? "estimate" : "at least";
  Grid grid{.label_titles = {""},
            .columns = {{kind, "copies"}, {kind, "one call"}, {kind, "in all"}},
            .has_names = true};
  const auto add_cpu = [&](const char* label, const std::optional<CpuEstimate>& cpu) {
    if (cpu)
      grid.lines.push_back(
          {{label}, {{"-"}, {format_time(cpu->call)}, {format_time(cpu->seconds)}}});
  };
  add_cpu(prediction.cpu.bound ? "CPU" : "CPU, as given", prediction.cpu);
  add_cpu("CPU, tuned", prediction.tuned_cpu);
  add_cpu("CPU, in f32", prediction.cpu_in_f32);
  for (const GpuEstimate& gpu : prediction.gpu) {
    const bool has_copies = gpu.transfer != Transfer::mapped;
    grid.lines.push_back({{"GPU, " + (has_copies ? name_of(gpu.transfer) : copies_of(gpu))},
                          {{gpu.copies > 0 ? format_time(gpu.copies) : "-"},
                           {format_time(gpu.call)},
                           {format_time(gpu.seconds)}}});
  }
  return grid;
}

}  // namespace

std::string prediction_text(const Prediction& prediction, const PredictionSource& basis,
                            Detail detail) {
  const Job& job = prediction.job;
  const Ceilings& ceilings = basis.results.ceilings;
  std::string text;
  for (const std::string& advice : advice_for(prediction, ceilings))
    text += paragraph(advice) + '\n';
  text +=
      paragraph(fmt::format("An estimate, not a measurement, from {} ceilings {}:",
                            basis.card ? "the GPU's published figures and the CPU's" : "the",
                            basis.file.empty() ? "of this hardware" : "recorded in " + basis.file));
  for (const std::string& line : hardware_of(basis, job.dtype)) text += paragraph(line, 2);
  const std::string data =
      job.knows_bytes
          ? fmt::format("{} in, {} out", format_bytes(job.bytes_in), format_bytes(job.bytes_out))
          : "Unknown data";
  const std::string work =
      job.knows_flops ? fmt::format("{:.3g} operations", job.flops) : "unknown arithmetic";
  text += '\n' +
          paragraph(fmt::format("{}, and {} of {} in {}", data, counted(job.calls, "call"), work,
                                name_of(job.dtype))) +
          '\n' + console_text(grid_of(prediction)) + '\n';
  for (const GpuEstimate& gpu : prediction.gpu) {
    text += paragraph(sentence_for(prediction, gpu), 2);
    if (detail == Detail::full) text += paragraph(reason_for(prediction, gpu, ceilings), 6);
  }
  if (!prediction.fits)
    text += paragraph("The data do not fit in the GPU's memory, so each call copies them.", 2);
  if (detail == Detail::brief)
    return text +
           paragraph(
               "Real kernels can be much slower; --verbose gives the reasons and assumptions.", 2);
  text += "\nIt assumes:\n";
  for (const std::string& assumption : assumptions(prediction, basis))
    text += paragraph("- " + assumption, 2);
  return text;
}

Json prediction_json(const Prediction& prediction, const PredictionSource& basis) {
  const Job& job = prediction.job;
  const CpuEstimate& cpu = prediction.cpu;
  Json by_transfer = Json::object();
  for (const GpuEstimate& gpu : prediction.gpu) {
    by_transfer[name_of(gpu.transfer)] = {
        {"time", nanoseconds(gpu.seconds)},
        {"copies_time", nanoseconds(gpu.copies)},
        {"call_time", nanoseconds(gpu.call)},
        {"limit", name_of(gpu.bound)},
        {"winner", verdict_of(gpu)},
        {"break_even_calls", encoded(gpu.break_even_calls)},
        {"break_even_cpu_time", nanoseconds(break_even_cpu_time(prediction, gpu))},
        {"sentence", sentence_for(prediction, gpu)},
        {"reason", reason_for(prediction, gpu, basis.results.ceilings)}};
  }
  return {{"estimate", true},
          {"time_unit", "ns"},
          {"from", basis.file.empty() ? Json() : Json(basis.file)},
          {"published_figures", basis.card.has_value()},
          {"advice", advice_for(prediction, basis.results.ceilings)},
          {"lacks", flags_lacking(job)},
          {"hardware", hardware_of(basis, job.dtype)},
          {"fits_in_gpu_memory", prediction.fits},
          {"job",
           {{"bytes_in", job.bytes_in},
            {"bytes_out", job.bytes_out},
            {"flops", job.flops},
            {"dtype", name_of(job.dtype)},
            {"calls", job.calls}}},
          {"cpu",
           {{"time", nanoseconds(cpu.seconds)},
            {"call_time", nanoseconds(cpu.call)},
            {"tuned_time",
             prediction.tuned_cpu ? Json(nanoseconds(prediction.tuned_cpu->seconds)) : Json()},
            {"given", !cpu.bound},
            {"limit", cpu.bound ? Json(name_of(*cpu.bound)) : Json()}}},
          {"gpu", by_transfer},
          {"assumptions", assumptions(prediction, basis)}};
}

}  // namespace gpubench
