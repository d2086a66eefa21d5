// What the user's --param and --input make of a workload.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "gpubench/workload.hpp"
#include "src/io/npy.hpp"
#include "src/plan/plan.hpp"
#include "src/subjects/case.hpp"

namespace gpubench {

/// A selection for each combination of the values that --param gives this workload.
/// Throws InputError for a bad list or range.
std::vector<Selection> each_setting(const Workload& workload, const Selection& selection);

/// The parameters whose value differs among these.
std::vector<std::string> swept_in(const std::vector<Selection>& settings);

/// "KEY=VALUE", if `workload` lacks that choice and another of `all` has it under the same key.
std::optional<std::string> choice_meant_for_others(const Workload& workload,
                                                   const std::vector<const Workload*>& all,
                                                   const Selection& selection);

/// The workload's defaults, overridden by one of each_setting() and by the lengths of input files.
/// Throws InputError for a bad value.
SeriesId series_for(const Workload& workload, DType dtype, const Selection& selection,
                    const std::vector<NpyFile>& files);

/// The parameters that shape only generated data, which the first `files` inputs replace.
std::vector<std::string> replaced_params(const Workload& workload, std::size_t files);

/// Throws InputError. For an image and the like, that has the Python which runs `workload` on it,
/// or all workloads if that is null.
NpyFile open_input(const std::string& file, const Workload* workload);

/// The --input files, read once for each type that they are needed in. Throws InputError.
class UserInputs {
 public:
  /// `workload` is as for open_input().
  UserInputs(const Selection& selection, const Workload* workload, double memory_limit);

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
  std::map<std::tuple<std::size_t, DType, bool, bool>, std::weak_ptr<const UserArray>> loaded_;
};

}  // namespace gpubench
