// The process's streams and signals. Results go to standard output, and the rest to standard error.
// A thread of its own waits for Ctrl-C or a crash, and writes what is finished even in a long call.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace gpubench {

/// Throws InputError if standard output cannot be written, unless its reader has simply left.
void print_result(std::string_view text);

/// One line on standard error, after the program's name.
void notice(std::string_view message);

/// Replaces the progress line, if standard error is a terminal.
void show_progress(std::string_view line);

/// Handles SIGINT, SIGTERM and SIGHUP, and the signals of a crash unless another handler has them.
/// Call it on the main thread, before any other starts.
void watch_for_interrupts();

/// `fault` says what the program did wrong; it is empty if the user stopped it.
using ExitHandler = std::function<void(const std::string& fault)>;

/// While one of these lives, an interrupt, a crash or a call of exit() on the main thread calls
/// `handler` before the process ends.
class OnInterrupt {
 public:
  explicit OnInterrupt(ExitHandler handler);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();
};

/// Makes an interrupt wait for the lock, so that no output is left half written.
std::unique_lock<std::recursive_mutex> defer_interrupts();

}  // namespace gpubench
