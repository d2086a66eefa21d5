#include "src/report/sentences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/text/units.hpp"

namespace gpubench {
namespace {

struct Wording {
  std::string challenger;
  std::string baseline;
};

Wording wording_for(const Crossover& crossover) {
  const std::string& challenger = crossover.challenger;
  if (challenger == "openmp") return {"OpenMP", "one core"};
  if (challenger == "gpu-resident") return {"With the data already on it, the GPU", "the CPU"};
  if (challenger == "gpu-overlap") return {"With overlapped copies, the GPU", "the CPU"};
  if (challenger == "gpu-mapped") return {"With mapped memory, the GPU", "the CPU"};
  return {fmt::format("With {} copies, the GPU", challenger.substr(challenger.find('-') + 1)),
          "the CPU"};
}

std::string standing(const std::pair<const std::size_t, double>& entry, const Series& series) {
  const auto [size, speedup] = entry;
  return fmt::format("{} {} at {}", format_ratio(speedup > 1 ? speedup : 1 / speedup),
                     speedup > 1 ? "faster" : "slower", position_text(size, series));
}

}  // namespace

std::string position_text(std::size_t position, const Series& series) {
  return series.along.empty() ? format_size(position)
                              : fmt::format("{}={}", series.along, position);
}

std::string sentence_for(const Crossover& crossover, const Series& series) {
  const auto [challenger, baseline] = wording_for(crossover);
  const auto& speedups = crossover.speedups;
  const std::string at_largest = standing(*speedups.rbegin(), series);
  if (speedups.size() == 1) {
    return fmt::format("{} {} {}: {}.", challenger,
                       crossover.verdict == Verdict::always ? "beats" : "loses to", baseline,
                       at_largest);
  }
  if (crossover.crossing) {
    const std::string from = format_rough_size(crossover.crossing->size);
    return fmt::format("{} beats {} from about {}: {}.", challenger, baseline,
                       series.along.empty() ? from + " elements" : series.along + '=' + from,
                       at_largest);
  }
  if (crossover.verdict == Verdict::unclear) {
    const auto best =
        std::ranges::max_element(speedups, {}, [](const auto& entry) { return entry.second; });
    return fmt::format("{} has no lasting lead over {}: {}, but {}.", challenger, baseline,
                       standing(*best, series), at_largest);
  }
  return fmt::format("{} {} {} at every {} measured: {}.", challenger,
                     crossover.verdict == Verdict::always ? "beats" : "loses to", baseline,
                     series.along.empty() ? "size" : "value", at_largest);
}

}  // namespace gpubench
