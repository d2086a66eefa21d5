#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "src/io/npy.hpp"
#include "src/plan/case.hpp"
#include "src/plan/plan.hpp"

namespace gpubench {

/// The --input files, read once for each type that they are needed in. Throws InputError.
class UserInputs {
 public:
  UserInputs(const Selection& selection, double memory_limit);

  /// The workload on these files, in the given type and setting. Conversions are added to
  /// `notices`.
  Case case_in(const Workload& workload, const Implementation& type, const Selection& setting,
               std::vector<std::string>& notices);

  /// The same, in the files' own type, or else the nearest that loses nothing.
  Case case_in_best_type(const Workload& workload, const Selection& setting,
                         std::vector<std::string>& notices);

 private:
  std::shared_ptr<const UserArray> load(std::size_t file, const BufferSpec& buffer);

  double memory_limit_;
  std::vector<NpyFile> files_;
  std::map<std::tuple<std::size_t, DType, bool>, std::weak_ptr<const UserArray>> loaded_;
};

}  // namespace gpubench
