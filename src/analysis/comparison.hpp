// The regression gate: a pure function of two sets of runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/movement.hpp"
#include "src/results/timings.hpp"

namespace gpubench {

struct MovedCrossover {
  std::string name;
  SavedCrossover before;
  SavedCrossover after;
};

/// Those whose verdict changed, or whose size moved past `threshold` and out of its old interval.
/// Where a side's runs disagree on the verdict, or it is unclear, nothing is claimed.
std::vector<MovedCrossover> moved_crossovers(const Runs& before, const Runs& after,
                                             double threshold);

/// A line for each part of the setup that is not the same in all runs, and each interrupted run.
std::vector<std::string> setup_warnings(const Runs& before, const Runs& after);

/// Worst first.
enum class Change : std::uint8_t { failed, slower, missing, unclear, faster, added, same };

inline constexpr std::array all_changes{Change::failed,  Change::slower, Change::missing,
                                        Change::unclear, Change::faster, Change::added,
                                        Change::same};

std::string name_of(Change change);

struct Policy {
  double threshold = 0.1;
  bool allows_missing = false;
};

struct ComparedRow {
  std::string name;
  Change verdict = Change::same;
  std::optional<double> old_seconds{};
  std::optional<double> new_seconds{};
  std::optional<Movement> movement{};  ///< if it has both times
  std::string reason{};                ///< why it lacks one

  [[nodiscard]] std::optional<double> ratio() const;
};

struct Comparison {
  Policy policy{};
  std::vector<std::string> old_files{};
  std::vector<std::string> new_files{};
  std::vector<ComparedRow> rows{};  ///< worst first
  std::vector<MovedCrossover> crossovers{};
  std::vector<std::string> warnings{};
  std::size_t rows_in_common = 0;

  [[nodiscard]] std::size_t count(Change verdict) const;
  [[nodiscard]] std::size_t count(Basis basis) const;
  [[nodiscard]] bool passes() const;
};

using RowChoice = std::function<bool(const std::string& name)>;

/// Of all rows, or those that `is_judged` picks.
Comparison compare(const Runs& before, const Runs& after, Policy policy,
                   const RowChoice& is_judged = nullptr);

}  // namespace gpubench
