#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "src/verify/verifier.hpp"

namespace gpubench {

/// Several variants of one case, held ready at once so that they can take short turns.
class Arena {
 public:
  /// What a variant's error comes to.
  struct Stopped {
    Skipped skip;
  };

  Arena(std::shared_ptr<const Case> subject, Environment environment);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() = default;

  /// Seconds by the variant, timer and transfer mode of `like`, which are verified on first use.
  /// `calls` is as for Trial::measure. Throws Stopped.
  double take_turn(const RowId& like, std::size_t calls = 1);

 private:
  struct Entrant {
    std::unique_ptr<Trial> trial;
    std::map<std::optional<Transfer>, double> last_seconds;  ///< of the modes verified so far
  };

  Entrant& admit(const RowId& row);

  std::shared_ptr<const Case> subject_;
  Environment environment_;
  std::optional<CaseData> data_;
  std::optional<Verifier> verifier_;
  std::map<std::string, Entrant> entrants_;
};

}  // namespace gpubench
