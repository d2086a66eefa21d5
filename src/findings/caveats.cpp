// What an answer leaves out, and what could change it.
#include <algorithm>
#include <array>

#include "src/findings/answer.hpp"
#include "src/findings/warnings.hpp"

namespace gpubench {
namespace {

using Topic = finding::Note::Topic;

std::optional<Finding> unverified_in(const Series& series) {
  std::optional<finding::NotVerified> found;
  const bool has_verified = std::ranges::any_of(series.rows, &Row::is_verified);
  for (const Row* row : series.rows) {
    if (row->is_verified) continue;
    if (!found) found = {{}, {}, row->check};
    add_once(found->variants, row->id.point.variant);
    if (has_verified) found->sizes.insert(position_of(row->id.point, series));
  }
  return found;
}

}  // namespace

std::string finding::name_of(Topic topic) {
  constexpr std::array names{"lone-cpu-variant", "generated-data", "interpolated", "not-recorded"};
  return names.at(static_cast<std::size_t>(topic));
}

std::vector<finding::NotTimed> gaps_in(const Series& series) {
  std::vector<finding::NotTimed> gaps;
  for (const Skipped* skip : series.skipped) {
    const finding::NotTimed gap{skip->status == Status::failed, skip->point.variant, skip->transfer,
                                position_of(skip->point, series), skip->reason};
    const auto like = std::ranges::find_if(gaps, [&](const finding::NotTimed& one) {
      return one.has_failed == gap.has_failed && one.variant == gap.variant &&
             one.transfer == gap.transfer;
    });
    if (like == gaps.end()) {
      gaps.push_back(gap);
    } else {
      ++like->more_sizes;
    }
  }
  return gaps;
}

std::optional<finding::Note> lone_cpu_variant(const Series& series, const Pairing& pairing) {
  const auto variants = variants_in(series, Target::cpu);
  if (!is_gpu_against_cpu(pairing) || variants.size() != 1 || races_functions(series))
    return std::nullopt;
  return finding::Note{Topic::lone_cpu_variant, variants[0]};
}

Findings caveats_on(const Series& series, const Crossovers& all, const Results& results) {
  Findings found;
  std::map<std::string, std::string> switches;
  for (const Row* row : series.rows) {
    if (row->demand.uses_tf32) switches[row->id.point.variant] = "leave it out of --variants";
    if (row->function && !row->function->tf32_switch.empty())
      switches[row->id.point.variant] = row->function->tf32_switch;
  }
  for (const auto& [variant, fix] : switches) found.emplace_back(finding::Tf32{variant, fix});
  if (const auto unverified = unverified_in(series)) found.push_back(*unverified);
  for (const finding::NotTimed& gap : gaps_in(series)) {
    // A race's answer is often read without the table, whose notes have a workload's skips.
    if (gap.has_failed || races_functions(series)) found.emplace_back(gap);
  }
  if (all.empty()) return found;

  const auto note = [&](bool applies, Topic topic) {
    if (applies) found.emplace_back(finding::Note{topic});
  };
  const bool races_gpu = is_gpu_against_cpu(all.back().pairing);
  if (const auto lone = lone_cpu_variant(series, all.back().pairing)) found.emplace_back(*lone);
  note(races_gpu && results.recording && !results.settings.inputs.empty(), Topic::generated_data);
  note(std::ranges::any_of(series.rows, [](auto row) { return !row->interpolated_from.empty(); }),
       Topic::interpolated);
  note(!races_gpu && results.recording, Topic::not_recorded);
  if (const std::size_t count = count_disturbed(series); count > 0)
    found.emplace_back(finding::Disturbed{count, series.rows.size() + series.paired.size()});
  for (const auto& [kind, message] : doubts_about(series, results))
    found.emplace_back(finding::Doubt{kind, message});
  return found;
}

}  // namespace gpubench
