// The result file: Google Benchmark's format, with one more top-level key.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "src/results/results.hpp"

namespace gpubench {

using Json = nlohmann::ordered_json;

Json json_of(const Results& results);

Json json_of(const ParamValue& value);

/// Strict JSON in any locale, even if a file's name was not UTF-8.
std::string strict_text(const Json& json);

}  // namespace gpubench
