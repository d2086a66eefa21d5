#include "src/findings/limits.hpp"

#include <algorithm>
#include <array>

#include "src/model/statistics.hpp"

namespace gpubench {
namespace {

using enum Ceiling;

/// Bytes or FLOPs at a rate, or a number of latencies.
struct Term {
  Ceiling ceiling;
  double amount = 1;
};

/// Terms that cannot overlap, so that their times add up.
struct Chain {
  Bound bound;
  std::vector<Term> terms;
};

bool is_serial(const PointId& point) { return point.role == VariantRole::one_thread; }

bool mostly_reads(const Demand& demand) { return demand.output_bytes * 4 < demand.input_bytes; }

struct Units {
  Ceiling one_thread;
  Ceiling all_threads;
  Ceiling gpu;
};

Units peaks_for(DType dtype, const Demand& demand) {
  const Cost& cost = demand.cost;
  if (dtype == DType::f16 && cost.is_matrix_work) return {cpu_f32_one, cpu_f32_all, gpu_f16};
  if (dtype == DType::bf16 && cost.is_matrix_work) return {cpu_bf16_one, cpu_bf16_all, gpu_bf16};
  if (dtype == DType::f32 || is_half_type(dtype))
    return {cpu_f32_one, cpu_f32_all, demand.uses_tf32 ? gpu_tf32 : gpu_f32};
  if (dtype == DType::i64 || dtype == DType::u64) return {cpu_i64_one, cpu_i64_all, gpu_i64};
  if (dtype != DType::f64) return {cpu_i32_one, cpu_i32_all, gpu_i32};
  return {cpu_f64_one, cpu_f64_all, cost.is_matrix_work ? gpu_f64_tensor : gpu_f64};
}

std::vector<Chain> work_bounds(const PointId& point, const Demand& demand) {
  const auto its = [&](Units units) {
    if (point.target == Target::gpu) return units.gpu;
    return is_serial(point) ? units.one_thread : units.all_threads;
  };
  const Cost& cost = demand.cost;
  const Units memory = mostly_reads(demand) ? Units{host_read_one, host_read_all, gpu_read}
                                            : Units{host_update_one, host_update_all, gpu_copy};
  std::vector<Chain> bounds{{Bound::memory, {{its(memory), cost.bytes}}}};
  if (cost.flops > 0) {
    bounds.push_back(
        {Bound::arithmetic, {{its(peaks_for(point.series.dtype, demand)), cost.flops}}});
  }
  if (cost.dependent_loads > 0) {
    const Ceiling latency = its({host_latency, host_latency, gpu_latency});
    bounds.push_back({Bound::memory_latency, {{latency, cost.dependent_loads}}});
  }
  return bounds;
}

std::vector<Chain> cpu_bounds(const PointId& point, const Demand& demand) {
  auto bounds = work_bounds(point, demand);
  if (!is_serial(point)) bounds.push_back({Bound::latency, {{fork_join}}});
  return bounds;
}

std::vector<Chain> kernel_bounds(const RowId& row, const Demand& demand) {
  auto bounds = work_bounds(row.point, demand);
  bounds.push_back({Bound::latency, {{row.timer == Timer::compute ? queued_kernel : launch}}});
  if (demand.launches > 1) {
    bounds.push_back({Bound::latency, {{queued_kernel, static_cast<double>(demand.launches)}}});
  }
  return bounds;
}

std::vector<Chain> bounds_of(const RowId& row, const Demand& demand) {
  if (row.point.target == Target::cpu) return cpu_bounds(row.point, demand);
  if (!row.transfer) return kernel_bounds(row, demand);

  const bool pinned = row.transfer != Transfer::pageable;  // staged copies are held to the link
  const Term up{pinned ? upload_pinned : upload_pageable, demand.input_bytes};
  const Term down{pinned ? download_pinned : download_pageable, demand.output_bytes};
  const Term up_latency{pinned ? upload_latency_pinned : upload_latency_pageable,
                        demand.input_bytes > 0 ? 1.0 : 0.0};
  const Term down_latency{pinned ? download_latency_pinned : download_latency_pageable};
  if (row.timer == Timer::h2d) return {{Bound::latency, {up_latency}}, {Bound::transfer, {up}}};
  if (row.timer == Timer::d2h) return {{Bound::latency, {down_latency}}, {Bound::transfer, {down}}};

  std::vector<Chain> bounds = kernel_bounds(row, demand);
  if (has_phases(*row.transfer)) {
    bounds.push_back({Bound::latency, {up_latency, {launch}, down_latency}});
    bounds.push_back({Bound::transfer, {up, down}});
  } else {
    bounds.push_back({Bound::transfer, {up}});
    bounds.push_back({Bound::transfer, {down}});
    bounds.push_back({Bound::transfer, {{both_ways, up.amount + down.amount}}});
  }
  return bounds;
}

/// For a pageable copy, the steps on either side of its size.
std::set<Ceiling> ceilings_at(Ceiling ceiling, double bytes) {
  if (ceiling != upload_pageable && ceiling != download_pageable) return {ceiling};
  const auto direction = ceiling == upload_pageable ? &CopyStep::upload : &CopyStep::download;
  const CopyStep* below = &repeated_steps.front();
  for (const CopyStep& step : repeated_steps) {
    if (static_cast<double>(step.bytes) == bytes) return {step.*direction};
    if (static_cast<double>(step.bytes) > bytes) return {below->*direction, step.*direction};
    below = &step;
  }
  return {ceiling};
}

/// A copy's rate can jump between two steps, so the faster is its limit. Older files have no steps.
double seconds_at(Ceiling ceiling, double amount, const Ceilings& ceilings) {
  if (info_of(ceiling).kind == CeilingKind::latency) return amount * ceilings.at(ceiling);
  double rate = 0;
  for (const Ceiling step : ceilings_at(ceiling, amount))
    rate = std::max(rate, ceilings.at(ceilings.contains(step) ? step : ceiling));
  return amount / rate;
}

std::optional<Limit> longest(const std::vector<Chain>& chains, const Ceilings& ceilings) {
  std::optional<Limit> binding;
  for (const Chain& chain : chains) {
    Limit limit{chain.bound, 0};
    for (auto [ceiling, amount] : chain.terms) {
      if (ceiling == gpu_f64_tensor && !ceilings.contains(ceiling)) ceiling = gpu_f64;
      if (!ceilings.contains(ceiling)) return std::nullopt;
      limit.seconds += seconds_at(ceiling, amount, ceilings);
      if (amount > 0) limit.ceilings.merge(ceilings_at(ceiling, amount));
    }
    if (!binding || limit.seconds > binding->seconds) binding = limit;
  }
  return binding;
}

}  // namespace

std::string name_of(Bound bound) {
  constexpr std::array names{"latency", "transfer", "memory", "memory-latency", "arithmetic"};
  return names.at(static_cast<std::size_t>(bound));
}

std::set<Ceiling> ceilings_needed(const RowId& row, const Demand& demand) {
  std::set<Ceiling> needed;
  for (const Chain& chain : bounds_of(row, demand)) {
    for (const Term& term : chain.terms) needed.insert(term.ceiling);
  }
  if (needed.contains(gpu_f64_tensor)) needed.insert(gpu_f64);
  if (row.transfer == Transfer::pageable) needed.merge(ceilings_in(repeated_steps));
  return needed;
}

std::optional<Limit> binding_limit(const RowId& row, const Demand& demand,
                                   const Ceilings& ceilings) {
  return longest(bounds_of(row, demand), ceilings);
}

double share_of(const Limit& limit, const Row& row) { return limit.seconds / time_of(row).median; }

std::optional<Limit> nearest_limit(const Row& row, const Ceilings& ceilings) {
  const auto limit = binding_limit(row.id, row.demand, ceilings);
  const bool is_beaten =
      limit && limit->bound == Bound::latency && share_of(*limit, row) > share_beyond;
  return is_beaten ? work_limit(row.id.point, row.demand, ceilings) : limit;
}

bool escapes(const Limit& limit, const Row& row, const Results& results) {
  return (limit.bound == Bound::memory || limit.bound == Bound::memory_latency) &&
         fits_in_cache({{row.id.point, Timer::resident}, row.demand}, results);
}

std::optional<Limit> limit_of(const Row& row, const Results& results) {
  const auto limit = nearest_limit(row, results.ceilings);
  return limit && escapes(*limit, row, results) ? std::nullopt : limit;
}

std::optional<Binding> binding_of(const Row& row, const Results& results) {
  const auto limit = nearest_limit(row, results.ceilings);
  if (!limit) return std::nullopt;
  return Binding{limit->bound, share_of(*limit, row), escapes(*limit, row, results)};
}

std::optional<double> weak_f64_factor(const Ceilings& ceilings) {
  constexpr double weak = 4;
  if (!ceilings.contains(gpu_f32) || !ceilings.contains(gpu_f64)) return std::nullopt;
  const double slower = ceilings.at(gpu_f32) / ceilings.at(gpu_f64);
  return slower < weak ? std::nullopt : std::optional(slower);
}

std::set<Ceiling> beaten_ceilings(const Results& results) {
  std::set<Ceiling> beaten;
  for (const Row& row : results.rows) {
    auto limit = limit_of(row, results);
    if (limit && share_of(*limit, row) > share_beyond) beaten.merge(limit->ceilings);
  }
  return beaten;
}

std::optional<Limit> work_limit(const PointId& point, const Demand& demand,
                                const Ceilings& ceilings) {
  return longest(work_bounds(point, demand), ceilings);
}

Cost cost_of(const Row& row) {
  if (row.id.timer == Timer::h2d) return {.bytes = row.demand.input_bytes};
  if (row.id.timer == Timer::d2h) return {.bytes = row.demand.output_bytes};
  return row.demand.cost;
}

bool fits_in_cache(const Row& row, const Results& results) {
  const PointId& point = row.id.point;
  const Machine& machine = machine_for(point.target, results);
  if (results.settings.cache == Cache::cold || row.id.transfer) return false;
  const double bytes = row.demand.footprint_bytes;
  if (point.target == Target::gpu)
    return machine.gpu && bytes <= static_cast<double>(machine.gpu->cache_bytes);
  return bytes <=
         (is_serial(point) ? machine.cache.one_thread_bytes : machine.cache.all_threads_bytes);
}

}  // namespace gpubench
