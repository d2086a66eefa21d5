#include "src/analysis/limits.hpp"

#include <algorithm>
#include <vector>

namespace gpubench {
namespace {

using enum Ceiling;

/// Bytes or FLOPs at a rate, or a number of latencies.
struct Term {
  Ceiling ceiling;
  double amount = 1;
};

/// Terms that must follow one another.
struct Bound {
  const char* name;
  std::vector<Term> terms;
};

bool is_serial(const PointId& point) { return point.variant == "serial"; }

bool mostly_reads(const Demand& demand) { return demand.output_bytes * 4 < demand.input_bytes; }

struct Peaks {
  Ceiling one_thread;
  Ceiling all_threads;
  Ceiling gpu;
};

Peaks peaks_for(DType dtype, const Cost& cost) {
  if (dtype == DType::f32) return {cpu_f32_one, cpu_f32_all, gpu_f32};
  if (dtype == DType::i64) return {cpu_i64_one, cpu_i64_all, gpu_i64};
  if (dtype != DType::f64) return {cpu_i32_one, cpu_i32_all, gpu_i32};
  return {cpu_f64_one, cpu_f64_all, cost.is_matrix_work ? gpu_f64_tensor : gpu_f64};
}

std::vector<Bound> work_bounds(const Cost& cost, Ceiling memory, Ceiling latency, Ceiling peak) {
  std::vector<Bound> bounds{{"memory", {{memory, cost.bytes}}}};
  if (cost.flops > 0) bounds.push_back({"arithmetic", {{peak, cost.flops}}});
  if (cost.dependent_loads > 0)
    bounds.push_back({"memory-latency", {{latency, cost.dependent_loads}}});
  return bounds;
}

std::vector<Bound> cpu_bounds(const PointId& point, const Demand& demand) {
  const auto either = [&](Ceiling one, Ceiling all) { return is_serial(point) ? one : all; };
  const Ceiling memory = mostly_reads(demand) ? either(host_read_one, host_read_all)
                                              : either(host_update_one, host_update_all);
  const Peaks peaks = peaks_for(point.series.dtype, demand.cost);
  auto bounds =
      work_bounds(demand.cost, memory, host_latency, either(peaks.one_thread, peaks.all_threads));
  if (!is_serial(point)) bounds.push_back({"latency", {{fork_join}}});
  return bounds;
}

std::vector<Bound> kernel_bounds(const RowId& row, const Demand& demand) {
  auto bounds = work_bounds(demand.cost, mostly_reads(demand) ? gpu_read : gpu_copy, gpu_latency,
                            peaks_for(row.point.series.dtype, demand.cost).gpu);
  bounds.push_back({"latency", {{row.timer == Timer::compute ? queued_kernel : launch}}});
  if (demand.launches > 1) {
    bounds.push_back({"latency", {{queued_kernel, static_cast<double>(demand.launches)}}});
  }
  return bounds;
}

std::vector<Bound> bounds_of(const RowId& row, const Demand& demand) {
  if (row.point.target == Target::cpu) return cpu_bounds(row.point, demand);
  if (!row.transfer) return kernel_bounds(row, demand);

  const bool pinned = needs_pinning(row.transfer);
  const Term up{pinned ? upload_pinned : upload_pageable, demand.input_bytes};
  const Term down{pinned ? download_pinned : download_pageable, demand.output_bytes};
  const Term up_latency{pinned ? upload_latency_pinned : upload_latency_pageable,
                        demand.input_bytes > 0 ? 1.0 : 0.0};
  const Term down_latency{pinned ? download_latency_pinned : download_latency_pageable};
  if (row.timer == Timer::h2d) return {{"latency", {up_latency}}, {"transfer", {up}}};
  if (row.timer == Timer::d2h) return {{"latency", {down_latency}}, {"transfer", {down}}};

  std::vector<Bound> bounds = kernel_bounds(row, demand);
  if (has_phases(*row.transfer)) {
    bounds.push_back({"latency", {up_latency, {launch}, down_latency}});
    bounds.push_back({"transfer", {up, down}});
  } else {
    bounds.push_back({"transfer", {up}});
    bounds.push_back({"transfer", {down}});
    bounds.push_back({"transfer", {{both_ways, up.amount + down.amount}}});
  }
  return bounds;
}

}  // namespace

std::set<Ceiling> ceilings_needed(const RowId& row, const Demand& demand) {
  std::set<Ceiling> needed;
  for (const Bound& bound : bounds_of(row, demand)) {
    for (const Term& term : bound.terms) needed.insert(term.ceiling);
  }
  if (needed.contains(gpu_f64_tensor)) needed.insert(gpu_f64);
  return needed;
}

std::optional<Limit> binding_limit(const RowId& row, const Demand& demand,
                                   const Ceilings& ceilings) {
  std::optional<Limit> binding;
  for (const Bound& bound : bounds_of(row, demand)) {
    double seconds = 0;
    for (auto [ceiling, amount] : bound.terms) {
      if (ceiling == gpu_f64_tensor && !ceilings.contains(ceiling)) ceiling = gpu_f64;
      if (!ceilings.contains(ceiling)) return std::nullopt;
      const double value = ceilings.at(ceiling);
      seconds += info_of(ceiling).kind == CeilingKind::latency ? amount * value : amount / value;
    }
    if (!binding || seconds > binding->seconds) binding = {bound.name, seconds};
  }
  return binding;
}

Cost cost_of(const Row& row) {
  if (row.id.timer == Timer::h2d) return {.bytes = row.demand.input_bytes};
  if (row.id.timer == Timer::d2h) return {.bytes = row.demand.output_bytes};
  return row.demand.cost;
}

bool fits_in_cache(const Row& row, const Results& results) {
  const Machine& machine = results.machine;
  const PointId& point = row.id.point;
  if (results.settings.cache == Cache::cold || row.id.transfer) return false;
  const double bytes = row.demand.footprint_bytes;
  if (point.target == Target::gpu)
    return machine.gpu && bytes <= static_cast<double>(machine.gpu->cache_bytes);
  return bytes <=
         (is_serial(point) ? machine.cache.one_thread_bytes : machine.cache.all_threads_bytes);
}

}  // namespace gpubench
