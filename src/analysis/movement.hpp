// For the rows that both sides measured: how far each moved, and whether noise could explain that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "src/results/timings.hpp"

namespace gpubench {

/// The chance that any row of unchanged code is found to be past the noise, in one direction.
constexpr double false_alarm_chance = 0.02;

/// A row's timings on one side.
struct Sample {
  struct Entry {
    std::size_t run;
    const Timing* timing;
  };
  std::vector<Entry> entries{};

  [[nodiscard]] double median_seconds() const;
};

/// Neither side is empty.
struct Matched {
  Sample before;
  Sample after;
};

/// Where a row's noise is known from.
enum class Basis : std::uint8_t { nothing, one_run, several_runs };

struct Movement {
  double change = 0;  ///< the logarithm of new over old
  Basis basis = Basis::nothing;
  double error = 0;  ///< the change's standard error
  bool is_past_noise = true;
};

/// In the same order. Rows are weighed together, since each is one more chance of a false alarm.
std::vector<Movement> weigh(const std::vector<Matched>& rows);

}  // namespace gpubench
