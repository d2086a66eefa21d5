#pragma once

#include <string>

#include "src/analysis/prediction.hpp"
#include "src/report/json.hpp"

namespace gpubench {

/// `basis` holds the ceilings; `file` is where it was read from, if it was.
std::string prediction_text(const Prediction& prediction, const Results& basis,
                            const std::string& file);
Json prediction_json(const Prediction& prediction, const Results& basis, const std::string& file);

}  // namespace gpubench
