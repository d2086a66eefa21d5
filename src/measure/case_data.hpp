#pragma once

#include <cstddef>
#include <vector>

#include "src/plan/case.hpp"
#include "src/verify/guarded_memory.hpp"

namespace gpubench {

/// A case's arrays in pageable host memory, shared by its variants.
class CaseData {
 public:
  /// `subject` must outlive this.
  CaseData(const Case& subject, const Environment& environment);

  static double bytes_needed(const Case& subject);

  [[nodiscard]] const Case& subject() const { return *subject_; }

  [[nodiscard]] const Arrays& originals() const { return originals_; }

  /// The inputs themselves, and a working array for each output and in-out buffer.
  [[nodiscard]] const Arrays& working() const { return working_; }

  /// Gives `arrays` the original inputs, and fills their outputs with `poison`.
  void reset(const Arrays& arrays, std::byte poison) const;

  /// Throws if something has written outside an array.
  void require_intact() const { owned_.require_intact(); }

 private:
  const Case* subject_;
  GuardedMemory owned_;
  Arrays originals_;
  Arrays working_;
};

}  // namespace gpubench
