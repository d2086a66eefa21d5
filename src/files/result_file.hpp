// A saved run, back as the data that it was written from. Whatever follows from those data, such as
// a verdict, is worked out again.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "src/results/results.hpp"

namespace gpubench {

/// `file` is what read_json() gave for `path`. Throws InputError, naming the path and the cause.
Results results_in(const nlohmann::json& file, const std::filesystem::path& path);

Results read_results(const std::filesystem::path& path);

}  // namespace gpubench
