#include "src/render/sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "src/io/numbers.hpp"
#include "src/io/sorting.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

std::string where(const PointId& point, const Series& series) {
  return position_text(position_of(point, series), series);
}

std::string variant_text(const PointId& point, const Results& results) {
  return (is_recorded(point.target, results) ? "recorded " : "") + point.variant;
}

/// Nothing if there are no parts.
std::string listing(std::string_view subject, const std::vector<std::string>& parts,
                    std::string_view between = ", ") {
  return parts.empty() ? "" : fmt::format("{}: {}.", subject, fmt::join(parts, between));
}

std::string libraries(const Series& series, const Results& results) {
  std::vector<std::string> parts;
  for (const Row* row : series.rows) {
    const Machine& machine = machine_for(row->id.point.target, results);
    if (!row->library.empty())
      add_once(parts, library_text(machine.called_libraries.at(row->library)));
  }
  for (const auto& [name, library] : results.machine.called_libraries) {
    if (races_functions(series)) parts.push_back(library_text(library));  // it may call any
  }
  return listing("Libraries", parts, "; ");
}

std::string longest_planning(const Series& series, const Results& results) {
  std::map<std::string, std::pair<double, std::string>> longest;
  for (const Row* row : series.rows) {
    if (const auto& planning = row->repetitions[0].planning) {
      auto& known = longest[variant_text(row->id.point, results)];
      known = std::max(known, {planning->seconds, where(row->id.point, series)});
    }
  }
  return listing("Longest planning, not counted", names_of(longest, [](const auto& one) {
                   return fmt::format("{} {} at {}", one.first, format_time(one.second.first),
                                      one.second.second);
                 }));
}

/// A function has one at each size.
std::string first_calls(const Series& series, const Results& results) {
  std::vector<std::string> variants;
  std::map<std::string, std::vector<std::string>> times;
  auto calls = results.first_calls;
  sort_stably(calls, std::less(), [](const FirstCall& first) { return first.point.target; });
  for (const FirstCall& first : calls) {
    if (series.rows.empty() || first.point.series != series.rows[0]->id.point.series) continue;
    const std::string variant = variant_text(first.point, results);
    add_once(variants, variant);
    times[variant].push_back(fmt::format("{} at {}", format_time(first.prepare + first.call),
                                         format_size(first.point.size)));
  }
  const auto parts = names_of(variants, [&](const std::string& variant) {
    return fmt::format("{} {}", variant, fmt::join(times.at(variant), ", "));
  });
  return listing("Cold first calls, not counted", parts, races_functions(series) ? "; " : ", ");
}

std::string longest_launch(const Series& series, const RunSettings& settings) {
  const Row* found = nullptr;
  Launches longest;
  for (const Row* row : series.rows) {
    for (const Measurement& one : row->repetitions) {
      if (one.launches && one.launches->longest > longest.longest) {
        longest = *one.launches;
        found = row;
      }
    }
  }
  if (found == nullptr) return "";
  const std::string part =
      longest.count == 1 ? "the whole call" : fmt::format("one of {}", longest.count);
  return fmt::format("Longest launch: {}, {} at {}; --max-launch-time is {}.",
                     format_time(longest.longest), part, where(found->id.point, series),
                     format_time(settings.max_launch_time));
}

std::string shares_at_largest(const Series& series, const Results& results) {
  std::size_t largest = 0;
  for (const Row* row : series.rows)
    largest = std::max(largest, position_of(row->id.point, series));
  std::vector<std::string> parts;
  for (const Row* row : series.rows) {
    const RowId& id = row->id;
    const auto limit = limit_of(*row, results);
    if (!limit || position_of(id.point, series) != largest ||
        (id.timer != Timer::total && id.timer != Timer::compute))
      continue;
    std::string what = variant_text(id.point, results);
    if (id.point.target == Target::gpu)
      what += ' ' + (id.transfer ? name_of(*id.transfer) : name_of(id.timer));
    parts.push_back(
        fmt::format("{} {:.0f}% ({})", what, 100 * share_of(*limit, *row), name_of(limit->bound)));
  }
  return listing("Share of the binding limit at " + position_text(largest, series), parts);
}

std::string cached_sizes(const Series& series, const Results& results) {
  std::map<std::string, std::size_t> largest;
  for (const Row* row : series.rows) {
    if (!fits_in_cache(*row, results)) continue;
    std::size_t& size = largest[row->id.point.target == Target::gpu ? "GPU" : "CPU"];
    size = std::max(size, position_of(row->id.point, series));
  }
  const auto parts = names_of(largest, [&](const auto& side) {
    return fmt::format("up to {} on the {}", position_text(side.second, series), side.first);
  });
  return listing("Fits in cache, and may outrun memory", parts, " and ");
}

std::string tuning_text(const Tuning& tuning) {
  constexpr std::array cores{"", " on physical cores", " on fast cores"};
  const std::string threads = counted(tuning.threads, "thread");
  if (tuning.way) return fmt::format("{} with {}", name_of(*tuning.way), threads);
  return threads + cores.at(static_cast<std::size_t>(tuning.cores));
}

/// A line for each variant that was tuned, which names a choice wherever it changes.
std::vector<std::string> tunings(const Series& series, const Results& results) {
  std::map<std::pair<Target, std::string>, std::map<std::size_t, Tuning>> by_variant;
  for (const Row* row : series.rows) {
    const PointId& point = row->id.point;
    if (const auto& tuning = row->repetitions[0].tuning)
      by_variant[{point.target, variant_text(point, results)}][position_of(point, series)] =
          *tuning;
  }
  return names_of(by_variant, [&](const auto& entry) {
    const auto& [target, variant] = entry.first;
    std::vector<std::string> parts;
    std::optional<Tuning> before;
    for (const auto& [position, tuning] : entry.second) {
      if (std::exchange(before, tuning) != tuning)
        parts.push_back(tuning_text(tuning) + " from " + position_text(position, series));
    }
    return listing(target == Target::gpu ? "Staging for " + variant : "Choices of " + variant,
                   parts);
  });
}

std::string checks(const Series& series) {
  const auto is_of_the_first = [&](const Row* row) {
    return row->id.point.variant == series.rows[0]->id.point.variant;
  };
  if (races_functions(series) && std::ranges::all_of(series.rows, is_of_the_first)) return "";
  std::vector<std::string> methods;
  for (const Row* row : series.rows) {
    if (row->is_verified) add_once(methods, row->check);
  }
  const bool has_all = std::ranges::all_of(series.rows, &Row::is_verified);
  return listing(has_all ? "Verified" : "Verified in part", methods,
                 series.id.along.empty() ? "; at larger sizes, " : "; at larger values, ");
}

}  // namespace

std::vector<std::string> notes_on(const Series& series, const Results& results, Detail detail) {
  std::vector notes{checks(series), libraries(series, results)};
  if (detail == Detail::full) {
    notes.insert(notes.end(), {shares_at_largest(series, results), cached_sizes(series, results),
                               longest_planning(series, results), first_calls(series, results),
                               results.recording ? "" : longest_launch(series, results.settings)});
    for (std::string& line : tunings(series, results)) notes.push_back(std::move(line));
  }
  for (const finding::NotTimed& gap : gaps_in(series)) {
    const bool is_in_answer = !series.rows.empty() && (gap.has_failed || races_functions(series));
    if (!is_in_answer) notes.push_back(text_of(line_for(gap, series, results)));
  }
  std::erase(notes, "");
  return notes;
}

}  // namespace gpubench
