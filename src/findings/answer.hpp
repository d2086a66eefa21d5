// What to do about one series, and why. It claims nothing beyond the sizes measured.
#pragma once

#include "src/findings/findings.hpp"

namespace gpubench {

/// In the order of the GPU's Lead.
enum class Use : std::uint8_t { cpu, either, gpu };

std::string name_of(Use use);

struct Advice {
  Data data{};
  Use use{};
  std::size_t from = 0;
  std::size_t to = 0;
  GPUBENCH_FIGURES(data, use, from, to)
};

struct Answer {
  Series series;  ///< of a race that has one input, only that
  std::vector<Advice> advice{};
  Findings findings{};
  std::optional<NoVerdict> failed{};   ///< then the rest goes only by the sizes below
  std::optional<NoVerdict> skipped{};  ///< beyond the sizes that were compared

  template <class Kind>
  [[nodiscard]] std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const Finding& one : findings) {
      if (const auto* held = one.get_if<Kind>()) found.push_back(*held);
    }
    return found;
  }
};

/// `series` has rows.
Answer answer_for(const Series& series, const Results& results);

// The parts of an answer.

/// Whether its CPU variants differ by more than their threads.
bool has_cpu_versions(const Series& series);

/// The crossover of two variants on that side, or if there are more, which is fastest where.
std::optional<Finding> versions_on(Target target, const Crossovers& all);

std::optional<finding::Threads> threads_to_use(const Series& series, const Crossovers& all,
                                               const Results& results);

/// For the fastest CPU function at each size.
std::optional<finding::Threads> threads_for_functions(const Series& series);

/// How far the CPU's library is from the CPU's peak, just beyond the resident crossover and at the
/// largest size.
std::optional<finding::CpuLibrary> cpu_library(const Series& series, const Crossovers& all,
                                               const Results& results);

/// What costs a challenger its time: at the smallest size in one race, and the largest in the
/// other.
Findings causes_of(const Series& series, const Crossover& when_small, const Crossover& when_large,
                   const Results& results);

/// What else to try: keeping the data there, another algorithm, fewer launches, or f32.
Findings suggestions_for(const Series& series, const Crossovers& all, const Results& results);

/// What functions do on the GPU and at their first call, and how far they are from tuned code.
Findings findings_on_functions(const Series& series, const Crossovers& all, const Results& results);
Findings findings_on_traces(const Series& series, const Results& results);
Findings findings_on_fixes(const Series& series, const Results& results);

std::vector<finding::NotTimed> gaps_in(const Series& series);

/// If the GPU races only one of a workload's CPU variants.
std::optional<finding::Note> lone_cpu_variant(const Series& series, const Pairing& pairing);

Findings caveats_on(const Series& series, const Crossovers& all, const Results& results);

}  // namespace gpubench
