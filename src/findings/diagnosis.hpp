// What `gpubench why` makes of a trace. render/why_words.cpp has the words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/model/functions.hpp"
#include "src/trace/trace.hpp"

namespace gpubench::why {

/// One line's part in a cause.
struct Line {
  trace::Place place{};
  trace::Tally tally{};
  trace::Share main{};  ///< its largest part, which names a kernel or a call
};

struct Finding {
  Kind kind{};
  bool needs_action = false;
  trace::Tally tally{};         ///< of the whole cause; an error and a timer take no time
  std::vector<Line> lines{};    ///< the costliest first
  double saving = 0;            ///< at most, in seconds
  double weight = 0;            ///< for the order of those that need action
  double compiling = 0;         ///< of start-up
  bool compiles_again = false;  ///< over and over, on its first line
  std::optional<trace::Stopwatch> stopwatch{};  ///< the program's own timing that is wrong
  double true_time = 0;                         ///< what that timing should have read

  [[nodiscard]] Line first_line() const { return lines.empty() ? Line{} : lines.front(); }
};

struct Diagnosis {
  std::vector<Finding> findings{};  ///< the one to act on first; none if the GPU could not be seen
  double import_time = 0;
  double tracing_time = 0;
  double unseen_time = 0;
};

Diagnosis diagnose(const trace::Trace& trace);

/// The few known lines that are worth naming.
std::vector<Line> costliest_lines(const Finding& finding);

/// The same diagnosis, of a trace that spans one call of a function.
std::vector<CallCause> causes_in_call(trace::Trace trace);

}  // namespace gpubench::why
