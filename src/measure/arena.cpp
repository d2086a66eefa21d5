#include "src/measure/arena.hpp"

#include <algorithm>
#include <utility>

#include "src/host/threads.hpp"
#include "src/measure/current_point.hpp"
#include "src/measure/preflight.hpp"
#include "src/measure/skips.hpp"

namespace gpubench {
namespace {

constexpr double warm_up = 3e-3;
constexpr double sampling_time = 2e-3;
constexpr double most_samples = 15;

}  // namespace

Arena::Arena(std::shared_ptr<const Case> subject, Environment environment)
    : subject_(std::move(subject)), environment_(std::move(environment)) {}

double Arena::take_turn(const RowId& like, std::size_t calls) {
  const RowId row{{subject_->series, like.point.variant, like.point.target, subject_->size},
                  like.timer,
                  like.transfer};
  const CurrentPoint current(row.point);
  try {
    Entrant& entrant = admit(row);
    double& one_call = entrant.last_seconds.at(row.transfer);
    const double samples =
        std::clamp(sampling_time / one_call / static_cast<double>(calls), 1.0, most_samples);
    environment_.sampling = {.warm_up = warm_up,
                             .exact_samples = static_cast<std::size_t>(samples)};
    wait_for_threads_to_sleep();  // or the last turn's would spin through this one
    const double seconds =
        entrant.trial->measure(row.timer, row.transfer, environment_.max_time, calls).time.median;
    if (calls == 1) one_call = seconds;
    return seconds;
  } catch (const std::exception&) {
    throw Stopped{skip_for_current_error(row.point)};
  }
}

Arena::Entrant& Arena::admit(const RowId& row) {
  Entrant& entrant = entrants_[row.point.variant];
  if (entrant.last_seconds.contains(row.transfer)) return entrant;
  if (!entrant.trial) require_runnable({row.point, subject_, {row}}, environment_);
  const CaseData& data = data_ ? *data_ : data_.emplace(*subject_, environment_);
  const Verifier& verifier = verifier_ ? *verifier_ : verifier_.emplace(data, environment_);
  if (!entrant.trial) {
    entrant.trial = make_trial(row.point.variant, data, environment_);
    entrant.trial->prepare();
  }
  const double seconds = verifier.run(*entrant.trial, row.transfer, poisons[0]);
  entrant.last_seconds[row.transfer] = seconds;
  return entrant;
}

}  // namespace gpubench
