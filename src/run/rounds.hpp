// Short turns in many rounds, so that a host's slow moments fall on every side and size alike.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "src/run/context.hpp"

namespace gpubench {

constexpr std::size_t fewest_rounds = 3;

/// One row's turns, on a case that is prepared for it.
struct Turns {
  PreparedCase* prepared;
  RowId row;
  double call_seconds;  ///< as expected, and then as last measured
  std::vector<double> times{};
};

/// Gives each of `all` a turn in every round, for about `seconds`. A case that has had its share of
/// that time leaves early, with all its rows. Returns the error that ended the rounds, if one did.
std::optional<Skipped> take_turns(std::vector<Turns>& all, double seconds, std::size_t most_rounds,
                                  RunContext& context);

}  // namespace gpubench
