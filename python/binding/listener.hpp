// Every call from a run into Python goes through here, so that no exception of Python's is lost.
#pragma once

#include <nanobind/nanobind.h>

#include <stop_token>
#include <utility>

#include "src/run/run.hpp"

namespace gpubench::python {

namespace nb = nanobind;

class Listener {
 public:
  /// Of gpubench.listener.Listener.
  explicit Listener(nb::object listener) : listener_(std::move(listener)) {}

  /// This must outlive it.
  [[nodiscard]] Sink sink();
  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

  /// For a point's code. An Exception skips or fails the point; Ctrl-C also stops the run.
  template <class Action>
  auto for_point(const Action& action) {
    try {
      return action();
    } catch (const nb::python_error& error) {
      end_point(error);
    }
  }

 private:
  [[noreturn]] void end_point(const nb::python_error& error);

  /// For code that no point could answer for, where any exception stops the run.
  template <class Action>
  void between_points(const Action& action) {
    try {
      action();
    } catch (const nb::python_error& error) {
      stop_for(error);
    }
  }

  /// The caller raises it again once it has the results.
  void stop_for(const nb::python_error& error);

  nb::object listener_;
  std::stop_source stop_;
};

}  // namespace gpubench::python
