// A run that ends early keeps what it has finished. A thread of its own waits for Ctrl-C or a
// crash, so it can write that even in the middle of a long call.
#pragma once

#include <functional>
#include <mutex>
#include <string>

namespace gpubench {

/// Handles SIGINT, SIGTERM and SIGHUP, and the signals of a crash unless another handler has them.
/// Call it on the main thread, before any other starts.
void watch_for_interrupts();

/// `fault` says what the program did wrong; it is empty if the user stopped it.
using LastWords = std::function<void(const std::string& fault)>;

/// While one of these lives, an interrupt, a crash or a call of exit() on the main thread calls
/// `last_words` before the process ends.
class OnInterrupt {
 public:
  explicit OnInterrupt(LastWords last_words);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();
};

/// Makes an interrupt wait for the lock, so that no output is left half written.
std::unique_lock<std::recursive_mutex> defer_interrupts();

}  // namespace gpubench
