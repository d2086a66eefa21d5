#pragma once

#include <sys/types.h>

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "src/cli/channel.hpp"

namespace gpubench {

/// Measures what `earlier` lacks. It may send notices of its own through the channel.
using Measure = std::function<void(Sink sink, const Recorder& earlier, Channel& channel)>;

/// Runs a Measure in a process that does not outlive this one, or else on a thread.
class Worker {
 public:
  /// A thread cannot be stopped, so `measure` must then stay valid until it ends.
  Worker(const Measure& measure, const Recorder& earlier, bool is_in_process);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { kill(); }

  [[nodiscard]] Channel& channel() const { return *channel_; }
  [[nodiscard]] pid_t process() const { return process_; }

  /// Does not wait.
  bool has_ended();

  /// Completes "it ...", as "crashed with SIGSEGV: ...". Empty if it left as it should.
  [[nodiscard]] std::string cause_of_death(bool was_finished) const;

  void kill();

 private:
  std::shared_ptr<Channel> channel_ = std::make_shared<Channel>();
  pid_t process_ = 0;
  std::optional<int> wait_status_;
  std::future<void> thread_end_;
};

/// Whether a copy of this process would work. It lacks any threads that the program has started
/// already, such as CUDA's.
bool can_fork();

}  // namespace gpubench
