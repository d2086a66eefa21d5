#include "src/cli/process.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "src/cli/options.hpp"

namespace gpubench {
namespace {

struct Crash {
  int signal;
  const char* cause;
};

constexpr std::array<Crash, 5> crashes{{
    {SIGSEGV, "crashed with SIGSEGV: a bad address, such as the GPU's memory, or a full stack"},
    {SIGBUS, "crashed with SIGBUS: a bad address"},
    {SIGFPE, "crashed with SIGFPE: as a rule, an integer division by zero"},
    {SIGILL, "crashed with SIGILL: an instruction that this CPU lacks, or a trap"},
    {SIGABRT, "crashed with SIGABRT: a failed assertion, an uncaught exception or a damaged heap"},
}};

// The crashed thread may hold a lock that the watcher needs.
constexpr int milliseconds_to_report = 20'000;

std::atomic<pthread_t> watcher;
std::atomic<int> crash_signal = 0;
std::atomic<bool> crash_is_reported = false;

struct State {
  std::recursive_mutex mutex;
  ExitHandler handler;
};

State& state() {
  static auto* const only = new State;  // never destroyed: the watcher outlives main()
  return *only;
}

void call_handler(const std::string& fault) {
  try {
    if (state().handler) state().handler(fault);
  } catch (const std::exception& error) {
    notice(error.what());
  }
}

void wait_for_signal(sigset_t interrupts) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);  // a crash of this thread is then final
  int received = 0;
  sigwait(&interrupts, &received);
  const std::scoped_lock lock(state().mutex);
  const auto* const crash = std::ranges::find(crashes, crash_signal.load(), &Crash::signal);
  if (crash == crashes.end()) {
    call_handler("");
    std::_Exit(static_cast<int>(ExitStatus::interrupted));
  }
  call_handler(crash->cause);
  crash_is_reported = true;
  while (true) pause();
}

/// Ends by the same signal on the same thread, so that a core dump shows the place.
void on_crash(int number) {
  crash_signal = number;
  if (pthread_kill(watcher, SIGINT) == 0) {  // a forked child has no watcher
    for (int waited = 0; waited < milliseconds_to_report && !crash_is_reported; ++waited)
      poll(nullptr, 0, 1);
  }
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void handle_crashes() {
  static std::array<std::byte, std::size_t{64} << 10> spare_stack;  // for when the stack is full
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  stack_t in_use{};
  sigaltstack(nullptr, &in_use);
  if (in_use.ss_flags == SS_DISABLE) sigaltstack(&stack, nullptr);
  for (const Crash& crash : crashes) {
    struct sigaction action{};
    sigaction(crash.signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // a sanitizer's says more
    action.sa_handler = on_crash;
    action.sa_flags = SA_ONSTACK;
    sigaction(crash.signal, &action, nullptr);
  }
}

/// exit() destroys its thread's locals first, while the statics that a report needs still stand.
struct ExitWatch {
  ~ExitWatch() {
    if (!state().handler || getpid() != process) return;
    const std::scoped_lock lock(state().mutex);
    static_cast<void>(std::fflush(nullptr));
    call_handler("called exit(); throw an exception instead, and the other points will run");
    std::_Exit(static_cast<int>(ExitStatus::failed));
  }

  pid_t process = getpid();
};

}  // namespace

void watch_for_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup ignores it
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed pipe or a file-size limit should fail one write, not end the run.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  std::thread thread(wait_for_signal, signals);
  watcher = thread.native_handle();
  thread.detach();
  handle_crashes();
  thread_local const ExitWatch exit_watch;
}

OnInterrupt::OnInterrupt(ExitHandler handler) {
  const auto lock = defer_interrupts();
  state().handler = std::move(handler);
}

OnInterrupt::~OnInterrupt() {
  const auto lock = defer_interrupts();
  state().handler = nullptr;
}

std::unique_lock<std::recursive_mutex> defer_interrupts() {
  return std::unique_lock(state().mutex);
}

}  // namespace gpubench
