#include <fmt/format.h>

#include <algorithm>

#include "src/analysis/warnings.hpp"
#include "src/report/answer.hpp"
#include "src/report/sections.hpp"

namespace gpubench {

std::vector<Answer::Line> caveats_on(const Series& series, const std::vector<Crossover>& crossovers,
                                     const Results& results) {
  std::vector<Answer::Line> all;
  const auto failed = std::ranges::find(series.skipped, Status::failed, &Skipped::status);
  if (races_functions(series)) {  // whose answer is often read without its table
    all = skips_of(series);
  } else if (failed != series.skipped.end()) {
    const PointId& point = (*failed)->point;
    all.push_back(
        {failed_label, fmt::format("{} at {}, so this answer leaves that out.", point.variant,
                                   position_text(position_of(point, series), series))});
  }
  if (crossovers.empty()) return all;

  const auto note = [&](bool applies, const std::string& text) {
    if (applies && !text.empty()) all.push_back({note_label, text});
  };
  const bool races_gpu = crossovers.back().pairing.challenger.target == Target::gpu;
  const bool is_recorded = races_gpu && results.recording;
  note(true, remark_on(crossovers.back(), series));
  note(is_recorded && !results.settings.inputs.empty(),
       "The GPU's figures are for generated data, not for yours.");
  note(std::ranges::any_of(series.rows,
                           [](const Row* row) { return row->interpolated_from.has_value(); }),
       "Some of the GPU's figures are interpolated between recorded sizes.");
  note(!races_gpu && results.recording,
       "The recording has no GPU figures for " + label_of(series.id) + '.');

  if (const std::size_t disturbed = count_disturbed(series); disturbed > 0) {
    all.push_back(
        {"Warning",
         fmt::format("Other work disturbed {} of these {} measurements, which may skew them.",
                     disturbed, series.rows.size() + series.paired.size())});
  }
  for (const Warning& doubt : doubts_about(series, results))
    all.push_back({"Warning", doubt.message + '.'});
  return all;
}

}  // namespace gpubench
