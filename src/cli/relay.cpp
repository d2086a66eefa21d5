// A signal for the whole process group, as Ctrl-C is, has reached the program already. Nothing in a
// signal says so, and so a third process in the group is asked whether it got one too.
#include "src/cli/relay.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace gpubench {
namespace {

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

[[noreturn]] void report_group_signals(int socket) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != socket) close(stream);
  }
  for (int signal = 0; read(socket, &signal, sizeof(signal)) > 0;) {
    const sigset_t wanted = only(signal);
    const timespec moment{0, 20'000'000};
    const bool has_it = sigtimedwait(&wanted, nullptr, &moment) == signal;
    send(socket, &has_it, sizeof(has_it), MSG_NOSIGNAL);
  }
  std::_Exit(0);
}

}  // namespace

SignalRelay::SignalRelay() {
  sigemptyset(&relayed_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH})
    sigaddset(&relayed_, signal);
  pthread_sigmask(SIG_BLOCK, &relayed_, &before_);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // or no status could be had
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, socket_.data());
  witness_ = fork();
  close(socket_[witness_ == 0 ? 0 : 1]);
  if (witness_ == 0) report_group_signals(socket_[1]);
}

SignalRelay::~SignalRelay() {
  close(socket_[0]);
  if (witness_ > 0) waitpid(witness_, nullptr, 0);
}

void SignalRelay::wait_and_pass_on(pid_t program, long nanoseconds) const {
  timespec limit{0, nanoseconds};
  const int signal = sigtimedwait(&relayed_, nullptr, &limit);
  if (signal <= 0) return;
  bool was_for_group = false;
  if (send(socket_[0], &signal, sizeof(signal), MSG_NOSIGNAL) > 0)
    recv(socket_[0], &was_for_group, sizeof(was_for_group), 0);
  if (!was_for_group || getpgid(program) != getpgrp()) {
    kill(program, signal);
    return;
  }
  const sigset_t again = only(signal);  // `timeout` signals its child, and then the group
  limit = {};
  sigtimedwait(&again, nullptr, &limit);
}

void die_of(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);  // which would replace the program's
  static_cast<void>(std::signal(signal, SIG_DFL));
  const sigset_t set = only(signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  static_cast<void>(raise(signal));
  std::_Exit(128 + signal);
}

}  // namespace gpubench
