#include "src/render/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

std::string subject_for(const Pairing& pairing, const Results& results) {
  const Side& challenger = pairing.challenger;
  std::string name = name_in_text(challenger, results);
  if (!is_gpu_against_cpu(pairing)) return name;
  if (!challenger.variant.empty() && !challenger.transfer)
    return "With the data on the GPU, " + name;
  if (!challenger.transfer) return "With the data already on it, " + name;
  if (challenger.transfer == Transfer::overlap) return "With overlapped copies, " + name;
  if (challenger.transfer == Transfer::mapped) return "With mapped memory, " + name;
  return fmt::format("With {} copies, {}", name_of(*challenger.transfer), name);
}

std::string calls_text(const Repayment& repayment, const Reuse& reuse, const std::string& what) {
  const double cpu = static_cast<double>(repayment.calls) * reuse.cpu;
  std::string check = "not run";
  if (repayment.seconds) {
    const double gpu = repayment.beforehand + *repayment.seconds;
    check = fmt::format("run: {}{}, against the CPU's {}{}", format_time(*repayment.seconds),
                        repayment.beforehand > 0 ? " more" : "", format_time(cpu),
                        gpu < cpu ? "" : ", so not quite");
  }
  return fmt::format("{} {} {} ({})", counted(repayment.calls, "call"),
                     repayment.calls == 1 ? "repays" : "repay", what, check);
}

}  // namespace

std::string faster_or_slower(double speedup) {
  return format_ratio(std::max(speedup, 1 / speedup)) + (speedup > 1 ? " faster" : " slower");
}

std::string last_speedup_text(const Outcome& outcome, const Series& series) {
  const auto [median, low, high] = outcome.last_speedup;
  const std::string where = at_text(outcome.largest(), series);
  if (low > 1 || high < 1) return faster_or_slower(median) + where;
  return fmt::format("{} as fast{} ({} to {})", format_ratio(median), where, format_ratio(low),
                     format_ratio(high));
}

std::string where_text(const Outcome& outcome, Lead lead, const Series& series,
                       const std::string& unit) {
  const auto& stretches = outcome.stretches;
  if (stretches.size() == 1) return range_text(stretches[0].from, stretches[0].to, series);
  std::vector<std::string> parts;
  for (const Stretch& one : stretches) {
    if (one.lead != lead) continue;
    const std::string last_unit = parts.empty() ? unit : "";
    if (&one == &stretches.front()) {
      parts.push_back("up to " + rough_text(one.to, series, last_unit));
    } else if (&one == &stretches.back()) {
      parts.push_back((unit.empty() ? "from " : "from about ") +
                      rough_text(one.from, series, last_unit));
    } else {
      parts.push_back(fmt::format("from {} to {}", rough_text(one.from, series),
                                  rough_text(one.to, series, last_unit)));
    }
  }
  return ' ' + listed(parts, "and");
}

std::string outcome_text(const Outcome& outcome, const Series& series, const std::string& rival) {
  const auto& stretches = outcome.stretches;
  Lead lead = outcome.has(Lead::level) ? Lead::level : Lead::behind;
  if (outcome.has(Lead::ahead)) lead = Lead::ahead;
  constexpr std::array alone{"loses", "is about level", "wins"};
  constexpr std::array against{"loses to ", "is about level with ", "beats "};
  const auto index = static_cast<std::size_t>(lead);
  std::string text = rival.empty() ? alone.at(index) : against.at(index) + rival;
  if (stretches.size() > 1) {
    text += (lead == stretches.back().lead ? "" : " only") + where_text(outcome, lead, series);
  } else if (!rival.empty() && stretches[0].from < stretches[0].to) {
    text += where_text(outcome, lead, series);
  }
  if (const auto& crossing = outcome.crossing;
      crossing && std::llround(crossing->size) != std::llround(stretches.back().from)) {
    text += fmt::format(" (break-even: {} to {})", format_rough_size(crossing->low),
                        format_rough_size(crossing->high));
  }
  return text + "; " + last_speedup_text(outcome, series);
}

std::string rough_text(double position, const Series& series, const std::string& unit) {
  const auto whole = static_cast<std::size_t>(position);
  const bool is_short_and_measured = position < 1e4 && positions_in(series).contains(whole);
  const std::string size =
      is_short_and_measured ? std::to_string(whole) : format_rough_size(position);
  return series.id.along.empty() ? size + unit : series.id.along + '=' + size;
}

std::string name_in_text(const Side& side, const Results& results) {
  if (side.target == Target::gpu && side.variant.empty())
    return results.recording ? "the recorded GPU" : "the GPU";
  if (side.variant.empty()) return "the CPU";
  if (side.role == VariantRole::one_thread) return "one core";
  return side.role == VariantRole::all_threads ? "OpenMP" : side.variant;
}

std::string position_text(std::size_t position, const Series& series) {
  if (!series.unit.empty() && position < 100'000) return std::to_string(position);  // a batch size
  return series.id.along.empty() ? format_size(position)
                                 : fmt::format("{}={}", series.id.along, position);
}

std::string at_text(std::size_t position, const Series& series) {
  if (position == 1 && !series.unit.empty() && !series.is_sizeless) return " at size 1";
  return series.is_sizeless ? "" : " at " + position_text(position, series) + unit_text(series);
}

std::string unit_text(const Series& series, const char* otherwise) {
  return series.unit.empty() ? otherwise : ' ' + series.unit;
}

std::string range_text(std::size_t from, std::size_t to, const Series& series) {
  if (from == to) return at_text(to, series);
  return fmt::format(" from {} to {}{}", position_text(from, series), position_text(to, series),
                     unit_text(series));
}

std::string sentence_for(const Crossover& crossover, const Series& series, const Results& results) {
  const Side& baseline = crossover.pairing.baseline;
  const std::size_t largest = crossover.largest();
  const bool stops_short = std::ranges::any_of(series.skipped, [&](const Skipped* skip) {
    return position_of(skip->point, series) > largest;
  });
  return fmt::format("{} {}.{}{}", subject_for(crossover.pairing, results),
                     outcome_text(crossover, series, name_in_text(baseline, results)),
                     stops_short ? " Beyond that, they were not compared." : "",
                     was_cut_short(crossover, series, results)
                         ? " More " + setting("max-time") + " would narrow this."
                         : "");
}

std::string bound_text(Bound bound, Target target, DType dtype, const Ceilings& ceilings) {
  if (bound == Bound::latency)
    return target == Target::gpu ? "launch latency" : "the cost of forking";
  if (bound == Bound::transfer) return "transfer";
  if (bound == Bound::memory) return "memory bandwidth";
  if (bound == Bound::memory_latency) return "memory latency";
  std::string name = fmt::format("{} arithmetic", name_of(dtype));
  const auto slower = weak_f64_factor(ceilings);
  if (target == Target::cpu || dtype != DType::f64 || !slower) return name;
  return fmt::format("{}, which this GPU does at 1/{:.0f} of its f32 rate", name, *slower);
}

/// A ceiling that accounts for little of the time, or for far more than all, is not said to bind.
std::string binding_text(const Binding& binding, Target target, const Series& series,
                         const Results& results) {
  constexpr double share_that_binds = 0.5;
  const auto [bound, share, is_in_cache] = binding;
  const std::string name = bound_text(bound, target, series.id.series.dtype, results.ceilings);
  if (is_in_cache && share > share_beyond) return "outrunning " + name + " from its cache";
  if (share >= share_that_binds && share <= 1 / share_that_binds) return "bound by " + name;
  if (is_in_cache) return "working from its cache";
  return fmt::format("at {:.0f}% of its nearest limit, {}", 100 * share, name);
}

std::string reason_for(const Crossover& crossover, const Series& series, const Results& results) {
  const auto lines =
      names_of(causes_of(series, crossover, crossover, results),
               [&](const Finding& one) { return text_of(line_for(one, series, results)); });
  return fmt::format("{}", fmt::join(lines, " "));
}

std::string label_of(const SweepId& id) {
  std::string label = fmt::format("{} {}", id.series.workload, name_of(id.series.dtype));
  for (std::string setting : split(id.series.suffix, '/')) {
    std::ranges::replace(setting, ':', '=');
    if (!setting.empty()) label += ' ' + setting;
  }
  if (id.along.empty()) return label;
  return fmt::format("{} at {}, by {}", label, format_size(id.size), id.along);
}

std::string sentence_for(const Reuse& reuse, const Series& series, const Results& results) {
  return fmt::format(
      "If the data stay on {} at {}, {}, and {}.", name_in_text({.target = Target::gpu}, results),
      position_text(reuse.position, series),
      calls_text(reuse.copies, reuse, name_of(reuse.transfer) + " copies"),
      calls_text(reuse.startup, reuse, format_time(reuse.startup.beforehand) + " of start-up too"));
}

}  // namespace gpubench
