#include "src/cli/supervisor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "src/cli/process.hpp"
#include "src/io/files.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

constexpr double seconds_between_looks = 0.1;
constexpr double seconds_to_exit = 10;
constexpr std::size_t most_deaths = 40;
constexpr std::size_t most_hangs = 5;

/// For one step of a worker. Making a point's data and reference is outside --max-time, and so is
/// starting CUDA, when `size` is 0.
double seconds_allowed(std::size_t size, double max_time) {
  return (4 * max_time) + (size == 0 ? 60 : 10 + (static_cast<double>(size) / 1e6));
}

class Supervisor {
 public:
  explicit Supervisor(const Options& options)
      : options_(&options), is_in_process_(options.in_process || !can_fork()) {
    if (is_in_process_ && !options.in_process) {
      notice(
          "the program started threads before main(), so it measures in this process, where a "
          "crash or hang ends the run; --in-process does so without this notice");
    }
  }

  Supervised run(const Measure& measure) && {
    try {
      while (!ending_) run_worker(measure);
    } catch (const std::exception&) {
      ending_ = ending_after_error();
    }
    if (recorder_.has_started()) outcome_.results = recorder_.results();
    if (outcome_.results) outcome_.results->interrupted = !is_finished_;
    if (ending_ && ending_->status != ExitStatus::done) outcome_.ending = *ending_;
    return std::move(outcome_);
  }

 private:
  void run_worker(const Measure& measure) {
    has_lost_gpu_ = false;
    Worker worker(measure, recorder_, is_in_process_);
    const std::string hang = watch(worker);
    worker.kill();
    take(worker.channel().receive(0));
    for (const auto& folder : {options_->outputs.inputs_folder, options_->outputs.results_folder}) {
      if (folder) remove_unfinished_files(*folder, is_in_process_ ? getpid() : worker.process());
    }
    if (was_interrupted() && !is_finished_) ending_ = {ExitStatus::interrupted};
    if (was_interrupted() || is_in_process_) return;

    const std::string cause = hang.empty() ? worker.cause_of_death(ending_.has_value()) : hang;
    if (is_finished_ && !cause.empty())
      ending_ = {ExitStatus::failed, "after the last point, the program " + cause};
    if (ending_) return;
    if (!has_lost_gpu_) note_death(worker.channel(), cause);
    hangs_ += hang.empty() ? 0 : 1;
    if (++deaths_ == most_deaths || hangs_ == most_hangs) {
      ending_ = {ExitStatus::failed,
                 fmt::format("the run was ended after {}; fix those, or leave them out",
                             hangs_ == most_hangs ? counted(hangs_, "point") + " that hung"
                                                  : counted(deaths_, "point") + " that crashed")};
    }
  }

  /// Until the worker ends, or Ctrl-C. Returns words for it if the worker hangs instead.
  std::string watch(Worker& worker) {
    Channel& channel = worker.channel();
    std::uint64_t steps = 0;
    double waited = 0;
    while (!was_interrupted() && !worker.has_ended()) {
      const double start = steady_seconds();
      take(channel.receive(seconds_between_looks));
      // Time in which this process stood still too, as after Ctrl-Z, does not count.
      waited += std::min(steady_seconds() - start, 2 * seconds_between_looks);
      if (std::exchange(steps, channel.steps()) != channel.steps()) waited = 0;
      const double allowed =
          seconds_allowed(channel.running_size(), options_->config.environment.max_time);
      if (is_in_process_) continue;
      if (ending_ && waited > seconds_to_exit)
        return "hung while exiting, as a library's threads may";
      if (waited > allowed) {
        return fmt::format("did not return in {}; if it is only slow, raise {}",
                           format_time(allowed), setting("max-time"));
      }
    }
    return "";
  }

  void take(const std::vector<Message>& messages) {
    for (const Message& message : messages)
      std::visit([this](const auto& one) { this->hear(one); }, message);
  }

  void hear(const Update& update) { recorder_.add(update); }
  void hear(const GpuLost& /*lost*/) { has_lost_gpu_ = true; }
  static void hear(const Progress& progress) { show_progress(progress.text); }

  void hear(const Notice& heard) {
    if (notices_.insert(heard.text).second) notice(heard.text);  // a new worker repeats them
    if (heard.is_failed_write) outcome_.wrote_everything = false;
  }

  void hear(const Ending& ending) {
    ending_ = ending;
    is_finished_ = ending.status == ExitStatus::done;
  }

  void note_death(const Channel& channel, const std::string& cause) {
    if (const auto point = channel.last_point()) {
      const char* const when = channel.running_size() > 0 ? "" : "after its calls, the program ";
      if (!recorder_.has_failed(*point))
        recorder_.add(FatalFailure{{*point, Status::failed, when + cause}});
      return;
    }
    // A new worker leaves out the first ceilings. If it dies outside a point too, so would a third.
    const Ending failed{ExitStatus::failed, "outside any point, the program " + cause};
    if (!recorder_.has_started() || outcome_.ending.status == failed.status) ending_ = failed;
    outcome_.ending = failed;
  }

  const Options* options_;
  bool is_in_process_;
  Recorder recorder_;
  Supervised outcome_;
  std::optional<Ending> ending_;
  std::set<std::string> notices_;
  std::size_t deaths_ = 0;
  std::size_t hangs_ = 0;
  bool is_finished_ = false;
  bool has_lost_gpu_ = false;
};

}  // namespace

Supervised supervise(const Measure& measure, const Options& options) {
  return Supervisor(options).run(measure);
}

}  // namespace gpubench
