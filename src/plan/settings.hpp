#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpubench/workload.hpp"
#include "src/io/npy.hpp"
#include "src/plan/plan.hpp"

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

}  // namespace gpubench
