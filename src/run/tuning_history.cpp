#include "src/run/tuning_history.hpp"
#include "src/io/sorting.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace gpubench {
namespace {

constexpr double same_team = 1.5;  // as a factor of size
constexpr std::size_t enough_votes = 5;

/// The ends of a range of thread counts that reaches a little beyond these.
std::vector<Tuning> counts_around(const std::vector<Tuning>& choices) {
  const auto [fewest, most] = std::ranges::minmax(choices, {}, &Tuning::threads);
  return {{.threads = ((2 * fewest.threads) + 1) / 3}, {.threads = ((3 * most.threads) + 1) / 2}};
}

}  // namespace

TuningHistory::TuningHistory(const Series& series) {
  for (const Row* row : series.rows) {
    if (const auto& tuning = row->repetitions[0].tuning)
      choices_[row->id.point.variant].insert({position_of(row->id.point, series), {*tuning, 0}});
  }
}

/// The last choice at `position`, or else those next to it on each side.
std::vector<Tuning> TuningHistory::nearest(const Choices& choices, std::size_t position) {
  const auto above = choices.upper_bound(position);
  std::vector<Tuning> found;
  if (above != choices.begin()) found.push_back(std::prev(above)->second.tuning);
  if (above != choices.end() && !choices.contains(position)) found.push_back(above->second.tuning);
  return found;
}

std::vector<Tuning> TuningHistory::to_try(const std::string& variant, std::size_t position,
                                          std::size_t pass) const {
  if (!choices_.contains(variant)) return {};
  const Choices& choices = choices_.at(variant);
  if (choices.begin()->second.tuning.way) return nearest(choices, position);

  std::vector<Choice> votes;
  for (auto vote = choices.lower_bound(std::ceil(position / same_team));
       vote != choices.end() && vote->first <= position * same_team; ++vote)
    votes.push_back(vote->second);
  if (votes.size() < enough_votes) return counts_around(nearest(choices, position));
  sort_stably(votes, std::less(), [](const Choice& vote) { return vote.tuning.threads; });
  const std::vector median{votes[votes.size() / 2].tuning};
  return std::ranges::count(votes, pass, &Choice::pass) > 0 ? median : counts_around(median);
}

void TuningHistory::note(const std::string& variant, std::size_t position, std::size_t pass,
                         const std::optional<Tuning>& tuning) {
  if (tuning && (tuning->way || to_try(variant, position, pass).size() != 1))
    choices_[variant].insert({position, {*tuning, pass}});
}

}  // namespace gpubench
