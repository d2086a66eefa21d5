#include "src/findings/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/findings/limits.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

struct Symptom {
  const char* what;
  const char* fix;
};

const Symptom& symptom_of(Disturbance disturbance) {
  static constexpr std::array<Symptom, 4> symptoms{{
      {"threads were kept waiting for a CPU", "stop other work, or use fewer threads"},
      {"another process was using the GPU",
       "stop it (nvidia-smi lists it), or choose another --device"},
      {"the GPU was slowed by its power limit",
       "these are sustained figures; raise the limit (nvidia-smi -pl) for peak ones"},
      {"the GPU was slowed by heat", "let it cool, or improve its cooling"},
  }};
  return symptoms.at(static_cast<std::size_t>(disturbance));
}

/// Judged by each variant's best row, since one row may have been disturbed.
std::optional<Warning> under_peak(const std::string& library, const Results& results) {
  struct Best {
    const Row* row = nullptr;
    double share = 0;
  };
  std::map<std::string, Best> by_variant;
  for (const Row& row : results.rows) {
    const PointId& point = row.id.point;
    if (row.library != library || row.demand.least_share_of_peak == 0 ||
        point.target != Target::cpu)
      continue;
    const auto limit = binding_limit(row.id, row.demand, results.ceilings);
    if (!limit) continue;
    Best& best = by_variant[point.variant];
    const double share = share_of(*limit, row);
    if (share > best.share) best = {&row, share};
  }
  for (const auto& [variant, best] : by_variant) {
    if (best.share >= best.row->demand.least_share_of_peak) continue;
    return Warning{
        "library-slow",
        fmt::format("{} reaches only {:.0f}% of the CPU's peak in {}, which flatters the GPU; stop "
                    "other work, or use a build of the library that is tuned for this CPU",
                    results.machine.called_libraries.at(library).version, 100 * best.share,
                    name_of(best.row->id.point))};
  }
  return std::nullopt;
}

std::optional<Warning> unfinished_plan(const Series& series) {
  for (const Row* row : series.rows) {
    const auto& planning = row->repetitions[0].planning;
    if (!planning || !planning->was_cut_short) continue;
    return Warning{
        "planning-cut-short",
        fmt::format("planning {} was stopped after {}, so its plan may be slow; a larger "
                    "{} lets it finish",
                    name_of(row->id.point), format_time(planning->seconds), setting("max-time"))};
  }
  return std::nullopt;
}

std::optional<Warning> disturbed_by(Disturbance disturbance, const Results& results) {
  std::vector<const Row*> rows;
  for (const Row& row : results.rows) {
    if (!is_recorded(row.id.point.target, results) && disturbances_in(row).contains(disturbance))
      rows.push_back(&row);
  }
  const std::string kind = name_of(disturbance);
  const auto& [what, fix] = symptom_of(disturbance);
  if (!rows.empty()) {
    return Warning{kind, fmt::format("{} during {} of {} rows, first {}; {}", what, rows.size(),
                                     results.rows.size(), name_of(rows[0]->id), fix)};
  }
  for (const PairedMeasurement& paired : results.paired) {
    if (paired.disturbances.contains(disturbance)) {
      return Warning{kind, fmt::format("{} while {}'s crossovers were refined; {}", what,
                                       paired.sweep.series.workload, fix)};
    }
  }
  return std::nullopt;
}

/// Kernels that were compiled for an older architecture lose only the use of the tensor cores.
std::optional<Warning> older_architecture(const GpuInfo& gpu) {
  const int fastest = gpu.compute_capability.starts_with("8.") ? 80 : 90;
  if (!gpu.has_f64_tensor_cores || gpu.compiled_for >= fastest) return std::nullopt;
  return Warning{"gpu-older-architecture",
                 fmt::format("the kernels were compiled for compute capability {}.{}, so f64 conv "
                             "{} the tensor cores of this GPU ({}); delete the build folder, and "
                             "build again on this machine",
                             gpu.compiled_for / 10, gpu.compiled_for % 10,
                             gpu.compiled_for < 80 ? "does not use" : "makes less use of",
                             gpu.compute_capability)};
}

std::optional<Warning> still_idle(const GpuState& state) {
  if (!is_idling(state)) return std::nullopt;
  return Warning{
      "gpu-clocks-low",
      fmt::format("the GPU stayed at {} of {} MHz, its memory at {} of {} MHz and PCIe at "
                  "Gen {} of {}, even under load; plug a laptop in, choose a performance "
                  "power mode, and check the slot",
                  state.clock, state.max_clock, state.memory_clock, state.max_memory_clock,
                  state.link_generation, state.max_link_generation)};
}

void add_if_any(std::vector<Warning>& warnings, const std::optional<Warning>& warning) {
  if (warning) add_once(warnings, *warning);
}

}  // namespace

std::set<Disturbance> disturbances_in(const Row& row) {
  std::set<Disturbance> seen;
  for (const Measurement& one : row.repetitions)
    seen.insert(one.disturbances.begin(), one.disturbances.end());
  return seen;
}

std::size_t count_disturbed(const Series& series) {
  return std::ranges::count_if(series.rows, is_other_work,
                               [](auto row) { return disturbances_in(*row); }) +
         std::ranges::count_if(series.paired, is_other_work, &PairedMeasurement::disturbances);
}

std::vector<Warning> doubts_about(const Series& series, const Results& results) {
  std::vector<Warning> doubts;
  for (const auto& [name, report] : results.machine.called_libraries) {
    if (std::ranges::count(series.rows, name, &Row::library) == 0) continue;
    add_if_any(doubts, report.doubt.empty() ? under_peak(name, results)
                                            : Warning{"library-crippled", report.doubt});
  }
  add_if_any(doubts, unfinished_plan(series));
  return doubts;
}

std::vector<Warning> warnings_in(const Results& results) {
  std::vector<Warning> warnings;
  const Machine& machine = results.machine;
  if (!machine.is_optimised) {
    warnings.push_back({"not-optimised",
                        "this build is not optimised, so its CPU times mean little; configure with "
                        "-DCMAKE_BUILD_TYPE=Release"});
  }
  const double cpus =
      std::min<double>(machine.cpus_allowed, machine.cpu_quota.value_or(machine.cpus_allowed));
  if (machine.threads > std::max(cpus, 1.0)) {
    warnings.push_back(
        {"cpu-oversubscribed",
         fmt::format("{} threads share {} CPUs, which slows openmp; use --threads={}",
                     machine.threads, cpus, std::max(static_cast<int>(cpus), 1))});
  }

  if (machine.gpu && machine.gpu->launches_block) {
    warnings.push_back({"launch-blocking",
                        "CUDA_LAUNCH_BLOCKING=1 makes each launch wait, so the GPU's times are too "
                        "long; unset it"});
  }
  if (machine.gpu) {
    add_if_any(warnings, older_architecture(*machine.gpu));
    add_if_any(warnings, still_idle(machine.gpu->state));
  }
  for (const Disturbance disturbance : all_disturbances)
    add_if_any(warnings, disturbed_by(disturbance, results));
  for (const Series& series : series_in(results)) {
    for (const Warning& doubt : doubts_about(series, results)) add_once(warnings, doubt);
  }
  return warnings;
}

}  // namespace gpubench
