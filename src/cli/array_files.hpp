#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "src/cli/options.hpp"

namespace gpubench {

/// Saves the arrays that --save-input and --save-output ask for.
class ArrayFiles {
 public:
  explicit ArrayFiles(const Options& options) : options_(&options) {}

  /// Throws InputError now for any file that could not be written later.
  void expect(const Plan& plan) const;

  /// Returns a message for each write that failed.
  std::vector<std::string> save(const Point& point, const Arrays& inputs, const Arrays& results);

 private:
  const Options* options_;
  std::set<std::filesystem::path> saved_;
};

}  // namespace gpubench
