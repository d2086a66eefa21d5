#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "src/analysis/crossover.hpp"
#include "src/measure/arena.hpp"
#include "src/results/recorder.hpp"

namespace gpubench {

using OnStep = std::function<void(const std::string& what)>;

/// What measuring after the sweep works with.
struct Aftermath {
  const std::vector<Point>* points;
  const Environment* environment;
  Recorder* recorder;
  OnStep on_step;
};

/// Runs a swept series again, at its own positions or between them.
class ExtraCases {
 public:
  ExtraCases(const Series& series, const Aftermath& aftermath);

  /// The seconds for narrowing one crossover, or for one check of reuse.
  [[nodiscard]] double allowance() const;

  /// A GPU is absent if its figures are recorded ones, and may be lost after an error.
  [[nodiscard]] bool can_run(Target target) const;

  [[nodiscard]] Between between() const;

  /// False if the position cannot be run. A wrong result is recorded, like any other failure.
  bool attempt(std::size_t position, const std::string& what,
               const std::function<void(Arena&)>& work);

 private:
  [[nodiscard]] std::shared_ptr<const Case> case_at(std::size_t position) const;

  SweepId id_;
  const Aftermath* aftermath_;
  std::map<std::size_t, std::shared_ptr<const Case>> cases_;
  bool has_failed_ = false;
};

}  // namespace gpubench
