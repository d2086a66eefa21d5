#include "src/report/sentences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/io/strings.hpp"
#include "src/io/units.hpp"

namespace gpubench {
namespace {

std::string subject_for(const Side& challenger, const Results& results) {
  std::string name = name_in_text(challenger, results);
  if (challenger.target == Target::cpu) return name;
  if (!challenger.transfer) return "With the data already on it, " + name;
  if (challenger.transfer == Transfer::overlap) return "With overlapped copies, " + name;
  if (challenger.transfer == Transfer::mapped) return "With mapped memory, " + name;
  return fmt::format("With {} copies, {}", name_of(*challenger.transfer), name);
}

std::string speedup_text(const Speedups::value_type& entry, const Series& series) {
  const auto [median, low, high] = entry.second.speedup;
  const std::string where = position_text(entry.first, series);
  if (lead_of(entry.second) == Lead::level) {
    return fmt::format("level at {} ({} to {})", where, format_ratio(low), format_ratio(high));
  }
  return fmt::format("{} {} at {}", format_ratio(std::max(median, 1 / median)),
                     median > 1 ? "faster" : "slower", where);
}

std::string crossing_text(const Crossing& crossing, const Series& series) {
  const auto rough = [](std::size_t size) { return format_rough_size(static_cast<double>(size)); };
  const std::string& along = series.id.along;
  const std::string size = format_rough_size(crossing.size);
  return fmt::format(
      "about {} ({}{} to {})", along.empty() ? size + " elements" : along + '=' + size,
      crossing.has_plateau ? "level within " : "", rough(crossing.low), rough(crossing.high));
}

std::string lead_text(const Wins& lead, const Series& series) {
  const std::string from =
      lead.begins ? crossing_text(*lead.begins, series) : position_text(lead.first, series);
  return lead.ends ? fmt::format("from {} to {}", from, crossing_text(*lead.ends, series))
                   : "from " + from;
}

std::string leads_text(std::span<const Wins> leads, const Speedups& speedups,
                       const Series& series) {
  const auto hedged = [&](const Wins& lead) {
    const bool is_lone = lead.first == lead.last && speedups.at(lead.first).rematches == 0;
    return lead_text(lead, series) + (is_lone ? ", by one unchecked measurement" : "");
  };
  return listed(names_of(leads, hedged), "and");
}

/// What follows the challenger's name.
std::string predicate(const Crossover& crossover, const Series& series, const std::string& rival) {
  const Speedups& speedups = crossover.speedups;
  const auto& leads = crossover.leads;
  const std::string at_largest = speedup_text(*speedups.rbegin(), series);
  const std::string noun = series.id.along.empty() ? "size" : "value";
  const std::string everywhere =
      speedups.size() == 1 ? "" : fmt::format(" at every {} measured", noun);
  const auto& best = *std::ranges::max_element(
      speedups, {}, [](const auto& entry) { return entry.second.speedup.low; });

  if (crossover.verdict == Verdict::always)
    return fmt::format("beats {}{}: {}.", rival, everywhere, at_largest);
  if (crossover.verdict == Verdict::crosses) {
    const auto earlier = std::span(leads).first(leads.size() - 1);
    return fmt::format(
        "beats {} {}: {}.{}", rival, lead_text(leads.back(), series), at_largest,
        earlier.empty() ? ""
                        : fmt::format(" It also leads {}.", leads_text(earlier, speedups, series)));
  }
  if (!leads.empty()) {
    return fmt::format("has no clear, lasting lead over {}: {}, but {}. It leads {}.", rival,
                       speedup_text(best, series), at_largest, leads_text(leads, speedups, series));
  }
  if (crossover.verdict == Verdict::unclear) {
    return fmt::format("has no clear lead over {}: {}, which is within the noise.", rival,
                       at_largest);
  }
  const auto tie = std::find_if(speedups.rbegin(), speedups.rend(), [](const auto& entry) {
    return lead_of(entry.second) == Lead::level;
  });
  if (tie == speedups.rend())
    return fmt::format("loses to {}{}: {}.", rival, everywhere, at_largest);
  return fmt::format("beats {} at no {} measured: {}, and {}.", rival, noun,
                     speedup_text(*tie, series), at_largest);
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
  const bool is_one = repayment.calls == 1;
  return fmt::format("{} call{} repay{} {} ({})", repayment.calls, is_one ? "" : "s",
                     is_one ? "s" : "", what, check);
}

}  // namespace

std::string name_in_text(const Side& side, const Results& results) {
  if (side.target == Target::gpu) return results.recording ? "the recorded GPU" : "the GPU";
  if (side.variant.empty()) return "the CPU";
  return side.variant == "serial" ? "one core" : "OpenMP";
}

std::string position_text(std::size_t position, const Series& series) {
  return series.id.along.empty() ? format_size(position)
                                 : fmt::format("{}={}", series.id.along, position);
}

std::string sentence_for(const Crossover& crossover, const Series& series, const Results& results) {
  const auto& [baseline, challenger] = crossover.pairing;
  const std::size_t largest = crossover.speedups.rbegin()->first;
  const bool stops_short = std::ranges::any_of(series.skipped, [&](const Skipped* skip) {
    return position_of(skip->point, series) > largest;
  });
  return fmt::format(
      "{} {}{}{}", subject_for(challenger, results),
      predicate(crossover, series, name_in_text(baseline, results)),
      stops_short ? " Beyond that, they were not compared." : "",
      was_cut_short(crossover, series, results) ? " More --max-time would narrow this." : "");
}

std::string sentence_for(const Reuse& reuse, const Series& series, const Results& results) {
  return fmt::format(
      "If the data stay on {} at {}, {}, and {}.", name_in_text({.target = Target::gpu}, results),
      position_text(reuse.position, series),
      calls_text(reuse.copies, reuse, name_of(reuse.transfer) + " copies"),
      calls_text(reuse.startup, reuse, format_time(reuse.startup.beforehand) + " of start-up too"));
}

}  // namespace gpubench
