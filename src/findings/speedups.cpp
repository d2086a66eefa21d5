#include "src/findings/speedups.hpp"
#include "src/io/sorting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace gpubench {
namespace {

constexpr double surprising = 2;
constexpr double badly_tuned = 1.1;
constexpr double drift_if_measured_again = 1.03;

/// Whether this variant was the fastest at its nearest position.
bool leads_nearby(const Series& series, const std::map<std::size_t, const Row*>& best,
                  const RowId& like, std::size_t position) {
  const auto distance = [&](std::size_t other) {
    return std::abs(std::log(static_cast<double>(other) / static_cast<double>(position)));
  };
  std::optional<std::size_t> nearest;
  for (const auto& [other, row] : best) {
    if (row_for(series, like, other) != nullptr &&
        (!nearest || distance(other) < distance(*nearest)))
      nearest = other;
  }
  return nearest && best.at(*nearest)->id.point.variant == like.point.variant;
}

/// The variants that race each other on one side, with their baseline first.
std::vector<Side> versions_of(const Series& series, Target target) {
  std::vector<Side> sides;
  for (const Row* row : series.rows) {
    const PointId& point = row->id.point;
    if (!is_on(side_of(target), row->id) || point.role == VariantRole::tuned_threads ||
        std::ranges::count(sides, point.variant, &Side::variant) > 0)
      continue;
    sides.push_back(side_of(target, point.variant));
    sides.back().role = point.role;
  }
  sort_stably(sides, std::less(), &Side::role);
  return sides;
}

const std::vector<Side>& gpu_sides() {
  static const auto sides = [] {
    std::vector<Side> all{{"gpu-resident", Target::gpu, "", Timer::resident}};
    for (const Transfer transfer : all_transfers)
      all.push_back({"gpu-" + name_of(transfer), Target::gpu, "", Timer::total, transfer});
    return all;
  }();
  return sides;
}

using Passes = std::vector<const PairedMeasurement*>;

std::vector<double> ratios_in(const Passes& passes) {
  std::vector<double> ratios;
  ratios.reserve(passes.size());
  for (const PairedMeasurement* pass : passes)
    ratios.push_back(undisturbed_time(pass->baseline_times) /
                     undisturbed_time(pass->challenger_times));
  return ratios;
}

/// Noise differs far more between passes than within one. A position has too few to show by how
/// much, so all of the pairing's lend their `scatter`. Only if none has two do the rounds count.
Estimate ratio_in_turns(const Passes& passes, const PassScatter& scatter) {
  const auto ratios = ratios_in(passes);
  const double middle = estimate_middle(ratios).median;
  double reach = std::hypot(scatter.reach_for(ratios), std::log(drift_if_measured_again));
  if (!scatter.is_known()) {
    auto rounds = passes[0]->baseline_times;
    std::ranges::transform(rounds, passes[0]->challenger_times, rounds.begin(), std::divides());
    const Estimate within = estimate_middle(rounds);
    reach = std::hypot(std::log(within.high / within.median), std::log(drift_if_measured_once));
  }
  return interval_around(middle, reach);
}

/// To the digits that a file keeps, so that a tie stays one there.
SpeedupEstimate rounded(const Estimate& ratio, const Passes& passes) {
  const auto kept = [](double value) {
    return value < 0.01 ? value : std::round(value * 1e4) / 1e4;
  };
  const Estimate speedup{kept(ratio.median), kept(ratio.low), kept(ratio.high)};
  const auto busy = std::ranges::count_if(passes, is_other_work, &PairedMeasurement::disturbances);
  return {speedup, passes.size(), lead_of(speedup, 2 * busy > std::ssize(passes))};
}

}  // namespace

Estimate ratio_of(const Estimate& baseline, const Estimate& challenger) {
  return {baseline.median / challenger.median,
          baseline.low / challenger.high / drift_if_measured_once,
          baseline.high / challenger.low * drift_if_measured_once};
}

bool is_on(const Side& side, const RowId& row) {
  return row.point.target == side.target && row.timer == side.timer &&
         row.transfer == side.transfer &&
         (side.variant.empty() || side.variant == row.point.variant);
}

std::vector<Pairing> pairings_for(const Series& series) {
  std::vector<Pairing> all;
  for (const Target target : {Target::cpu, Target::gpu}) {
    auto sides = versions_of(series, target);
    for (Side& side : sides) {  // a file knows a crossover by its challenger's name
      if (std::ranges::count(gpu_sides(), side.name, &Side::name) > 0)
        side.name = '\'' + side.name + '\'';
    }
    for (const Side& side : sides | std::views::drop(1)) all.push_back({sides[0], side});
  }
  if (const auto names = variants_in(series, Target::gpu);
      races_functions(series) && names.size() > 1) {
    for (const std::string& name : names) {
      for (Side side : {side_of(Target::gpu, name), copying_side(name)}) {
        side.name += side.transfer ? "/pageable" : "/resident";
        all.push_back({{name_of(Target::cpu)}, side});
      }
    }
  }
  for (const Side& gpu : gpu_sides()) all.push_back({{name_of(Target::cpu)}, gpu});
  return all;
}

std::map<std::size_t, const Row*> best_rows(const Series& series, const Side& side) {
  std::map<std::size_t, const Row*> best;
  for (const Row* row : series.rows) {
    if (!is_on(side, row->id)) continue;
    const Row*& known = best[position_of(row->id.point, series)];
    if (known == nullptr || time_of(*row).median < time_of(*known).median) known = row;
  }
  auto fair = best;
  for (const Skipped* skip : series.skipped) {
    const RowId missing{skip->point, side.timer, side.transfer};
    const std::size_t position = position_of(skip->point, series);
    if (is_on(side, missing) && row_for(series, missing, position) == nullptr &&
        leads_nearby(series, best, missing, position)) {
      fair.erase(position);
    }
  }
  return fair;
}

std::map<double, double> curve_of(const Series& series, const RowId& like) {
  std::map<double, double> curve;
  for (const Row* row : series.rows) {
    if (kind_of(row->id) == kind_of(like))
      curve[position_of(row->id.point, series)] = time_of(*row).median;
  }
  return curve;
}

bool is_badly_tuned(const Row& row, const Series& series) {
  return row.id.point.role == VariantRole::tuned_threads &&
         std::ranges::any_of(series.rows, [&](const Row* other) {
           return other->id.point.role == VariantRole::all_threads &&
                  position_of(other->id.point, series) == position_of(row.id.point, series) &&
                  time_of(row).median > badly_tuned * time_of(*other).median;
         });
}

std::vector<const Row*> surprising_rows(const Series& series) {
  std::map<RowKind, std::map<double, double>> curves;
  std::vector<const Row*> found;
  for (const Row* row : series.rows) {
    auto& curve = curves[kind_of(row->id)];
    if (curve.empty()) curve = curve_of(series, row->id);
    const auto here = curve.find(position_of(row->id.point, series));
    const auto above = std::next(here);
    if (above == curve.end()) continue;
    const auto below = here == curve.begin() ? above : std::prev(here);
    if (here->second > surprising * on_log_line(here->first, *below, *above)) found.push_back(row);
  }
  return found;
}

std::string name_of(Lead lead) {
  constexpr std::array names{"behind", "level", "ahead"};
  return names.at(static_cast<std::size_t>(lead));
}

Lead lead_of(const Estimate& speedup, bool is_disturbed) {
  const auto leads = [=](double gain, double least) {
    return (gain >= beyond_doubt && !is_disturbed) || (gain >= worth_a_port && least > 1);
  };
  if (leads(speedup.median, speedup.low)) return Lead::ahead;
  return leads(1 / speedup.median, 1 / speedup.high) ? Lead::behind : Lead::level;
}

Speedups speedups_of(const Series& series, const Pairing& pairing) {
  std::map<std::size_t, Passes> passes;
  std::set<std::size_t> numbers;
  for (const PairedMeasurement* paired : series.paired) {
    if (paired->challenger != pairing.challenger.name) continue;
    passes[paired->position].push_back(paired);
    numbers.insert(paired->pass);
  }
  PassScatter scatter(numbers.size());
  for (const auto& [position, turns] : passes) scatter.add(ratios_in(turns));
  Speedups speedups;
  const auto challengers = best_rows(series, pairing.challenger);
  for (const auto& [position, baseline] : best_rows(series, pairing.baseline)) {
    if (!challengers.contains(position)) continue;
    const Row& challenger = *challengers.at(position);
    Estimate ratio = ratio_of(time_of(*baseline), time_of(challenger));
    const auto turns = passes.extract(position);
    if (turns) {
      // In a file whose rows have no time from their turns, the turns overrule the rows.
      const auto [middle, low, high] = ratio_in_turns(turns.mapped(), scatter);
      const double scale = baseline->refined || challenger.refined ? ratio.median / middle : 1;
      ratio = {scale * middle, scale * low, scale * high};
    }
    speedups[position] = rounded(ratio, turns ? turns.mapped() : Passes{});
  }
  for (const auto& [position, turns] : passes) {
    if (!speedups.empty() && position > speedups.begin()->first &&
        position < speedups.rbegin()->first)
      speedups[position] = rounded(ratio_in_turns(turns, scatter), turns);
  }
  return speedups;
}

}  // namespace gpubench
