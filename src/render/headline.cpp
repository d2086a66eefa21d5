// An answer's first line.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/io/numbers.hpp"
#include "src/render/words.hpp"

namespace gpubench {
namespace {

using Race = finding::GpuAgainstCpu;

/// " at 1e6", " from 1e6 to 1e8", or a list if other positions lie between them.
std::string positions_text(const std::set<std::size_t>& positions, const Series& series) {
  if (positions.empty()) return "";
  const auto all = positions_in(series);
  const auto [from, to] = std::ranges::minmax(positions);
  if (std::distance(all.find(from), all.find(to)) < std::ssize(positions))
    return range_text(from, to, series);
  const auto text = [&](std::size_t position) { return position_text(position, series); };
  return " at " + listed(names_of(positions, text), "and");
}

/// Says, for every size compared, which of two to use. `condition` is on the challenger's figures.
std::string choice_text(const Outcome& outcome, const Series& series, const std::string& baseline,
                        const std::string& challenger, const std::string& condition = "") {
  const auto is_level = [](const Stretch& one) { return one.lead == Lead::level; };
  std::vector<std::string> parts;
  if (outcome.has(Lead::ahead))
    parts.push_back(challenger +
                    where_text(outcome, Lead::ahead, series, unit_text(series, " elements")) +
                    condition);
  if (outcome.has(Lead::behind))
    parts.push_back(baseline + where_text(outcome, Lead::behind, series,
                                          parts.empty() ? unit_text(series) : ""));
  const auto& stretches = outcome.stretches;
  if (!outcome.has(Lead::level)) return fmt::format("use {}.", listed(parts, "and"));
  const bool is_between = !is_level(stretches.front()) && !is_level(stretches.back());
  std::string either = is_between ? " in between" : " elsewhere";
  if (stretches.size() == 2) either = is_level(stretches.back()) ? " beyond" : " below";
  if (stretches.size() == 1) either = where_text(outcome, Lead::level, series);
  if (!outcome.has(Lead::ahead))
    either += fmt::format(": {} and {} are about level{}", baseline, challenger, condition);
  if (parts.empty()) return fmt::format("use either{}.", either);
  return fmt::format("use {}, and either{}.", fmt::join(parts, ", "), either);
}

class Headline {
 public:
  Headline(const Answer& answer, const Results& results)
      : answer_(&answer), series_(&answer.series), results_(&results) {
    // The main race asks the least of a program. The other is where the GPU wins, if not there.
    const auto races = answer.all<Race>();
    for (const Data data : {Data::ordinary, Data::pinned, Data::resident}) {
      const auto race = std::ranges::find(races, data, &Race::data);
      if (race == races.end()) continue;
      if (!main_) main_ = *race;
      if (!other_ && !main_->outcome.has(Lead::ahead) && race->outcome.wins()) other_ = *race;
    }
  }

  [[nodiscard]] std::string action() const {
    if (const auto& failed = answer_->failed) {
      const std::string& reason = failed->first->reason;  // which its own line gives in full
      return fmt::format("no verdict{}, since {} failed: {}.",
                         positions_text(failed->positions, *series_), failed->first->point.variant,
                         reason.substr(0, reason.find_first_of(":;")));
    }
    std::string text = main_ ? between_sides(*main_) : within_one_side();
    if (const auto& skipped = answer_->skipped) {
      text +=
          fmt::format(" No verdict{}, since {} was skipped.",
                      positions_text(skipped->positions, *series_), skipped->first->point.variant);
    }
    for (const auto& one : answer_->all<finding::NotVerified>())
      text += fmt::format(" The results were not verified{}.", positions_text(one.sizes, *series_));
    return text;
  }

  [[nodiscard]] std::string shared_action() const {
    if (answer_->failed || recorded_cpu_wins()) return action();
    if (!main_) {
      return threads_win() ? "use several threads, from the size under 'OpenMP'." : action();
    }
    const auto column = [](const Race& race) {
      return race.transfer ? name_of(*race.transfer) : name_of(race.data);
    };
    if (main_->outcome.wins())
      return fmt::format("use {} from the size under '{}'.", gpu(), column(*main_));
    if (!other_ || main_->outcome.stretches.size() > 1) return action();
    return fmt::format("{} from the size under '{}'.", cpu_unless(*other_), column(*other_));
  }

 private:
  [[nodiscard]] std::string gpu() const { return results_->recording ? "that GPU" : "the GPU"; }

  [[nodiscard]] bool recorded_cpu_wins() const {
    return std::ranges::any_of(answer_->all<finding::RecordedCpu>(),
                               [](const auto& one) { return one.speedup_over_gpu > worth_a_port; });
  }

  [[nodiscard]] std::string cpu_unless(const Race& race) const {
    return fmt::format(fmt::runtime(race.data == Data::pinned
                                        ? "use the CPU, unless you pin the data: {} then wins"
                                        : "use the CPU, unless the data stay on {}, which wins"),
                       gpu());
  }

  static std::string condition_for(const Race& race) {
    if (race.data == Data::pinned) return " if the data are pinned";
    if (race.data == Data::resident) return " if the data are resident";
    const auto& plain = race.with_plain_copies;
    const bool will_do_too = plain && plain->stretches.size() == 1 && plain->wins();
    return race.transfer == Transfer::staged && !will_do_too ? " with staged copies" : "";
  }

  [[nodiscard]] std::string between_sides(const Race& race) const {
    const auto wins = [&](const Race& one) {
      return where_text(one.outcome, Lead::ahead, *series_, unit_text(*series_, " elements"));
    };
    if (const Race& winner = other_ ? *other_ : race;
        winner.outcome.wins() && winner.transfer && recorded_cpu_wins())
      return fmt::format(
          "use a faster CPU: that GPU wins{}, but{} the CPU beside it is faster still.",
          wins(winner), at_text(answer_->all<finding::RecordedCpu>()[0].size, *series_));
    if (other_ && !race.outcome.has(Lead::level)) return cpu_unless(*other_) + wins(*other_) + '.';
    std::string text = choice_text(race.outcome, *series_, "the CPU", gpu(), condition_for(race));
    if (!other_) return text;
    return fmt::format(
        "{} If the data {} wins{}.", text,
        other_->data == Data::pinned ? "are pinned, " + gpu() : "stay on " + gpu() + ", it",
        wins(*other_));
  }

  /// Those of all threads against one, if they have a lasting lead.
  [[nodiscard]] std::optional<Outcome> threads_win() const {
    const auto threads = answer_->all<finding::Threads>();
    return threads.empty() ? std::nullopt : threads[0].lead_of_all;
  }

  [[nodiscard]] std::string within_one_side() const {
    for (const auto& [baseline, challenger, outcome] : answer_->all<finding::TwoVariants>())
      return choice_text(outcome, *series_, baseline.variant, challenger.variant);
    for (const auto& fastest : answer_->all<finding::FastestVariants>())
      return "use " + line_for(fastest, *series_, *results_).text;
    for (const auto& [variant, size, time] : answer_->all<finding::OnlyVariant>()) {
      return fmt::format("only {} was timed, and takes {}{}.", variant, format_time(time.count()),
                         at_text(size, *series_));
    }
    if (const auto outcome = threads_win())
      return choice_text(*outcome, *series_, "one thread", "several threads");
    for (const auto& threads : answer_->all<finding::Threads>()) {
      const auto [size, count] = threads.counts.back();
      return fmt::format("use {}{}.", counted(count, "thread"), at_text(size, *series_));
    }
    if (results_->machine.threads == 1 && variants_in(*series_, Target::gpu).empty())
      return "only one thread was tried, and no GPU.";
    return "no two sides were compared; the table has the times.";
  }

  const Answer* answer_;
  const Series* series_;
  const Results* results_;
  std::optional<Race> main_;
  std::optional<Race> other_;
};

}  // namespace

std::string action_of(const Answer& answer, const Results& results) {
  return Headline(answer, results).action();
}

std::string shared_action_of(const Answer& answer, const Results& results) {
  return Headline(answer, results).shared_action();
}

}  // namespace gpubench
