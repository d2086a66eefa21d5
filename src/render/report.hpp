// What the commands print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpubench/workload.hpp"
#include "src/findings/cards.hpp"
#include "src/findings/comparison.hpp"
#include "src/findings/prediction.hpp"
#include "src/io/pattern.hpp"
#include "src/render/json.hpp"

namespace gpubench {

/// `full` is --verbose.
enum class Detail : std::uint8_t { brief, full };

/// The run for a person, in 100 columns, with the answers last. In brief, a summary takes the place
/// of more than two tables.
std::string console_report(const Results& results, Detail detail);

/// Only the answers, or why there is none. Beside functions, a workload has no answer of its own.
std::string answers_report(const Results& results);

/// The answers, and then the tables. No text from the results can act as markup.
std::string markdown_report(const Results& results, Detail detail);

/// Plain text that stays plain, even from GitHub's links for addresses, "@names" and "#numbers".
std::string markdown_text(std::string_view plain);
std::string markdown_row(const std::vector<std::string>& cells);

/// After a blank line, unless it is empty.
std::string markdown_list(const std::vector<std::string>& items);

/// A result file's rows, in the columns of Google Benchmark's CSV and then gpubench's own. No text
/// can act as a formula.
std::string csv_of(const Results& results);

/// The same in parts, for saved files: just what was saved, with any recorded GPU's rows too.
std::string csv_header();
std::string csv_rows_in(const nlohmann::json& file, const std::string& name,
                        const Pattern& workloads);

/// For `gpubench list`.
std::string catalogue_text(const std::vector<const Workload*>& workloads);
std::string catalogue_json(const std::vector<const Workload*>& workloads);

/// What a prediction goes by.
struct PredictionSource {
  Results results;             ///< for the ceilings and the hardware
  std::string file{};          ///< where those were read from, if they were
  std::optional<Card> card{};  ///< whose published figures are the GPU's ceilings
};

std::string prediction_text(const Prediction& prediction, const PredictionSource& basis,
                            Detail detail);
Json prediction_json(const Prediction& prediction, const PredictionSource& basis);

/// Without `shows_all`, these have only the worst few rows of each verdict.
std::string comparison_table(const Comparison& comparison, bool shows_all);
std::string comparison_markdown(const Comparison& comparison, bool shows_all);

/// Sentences on what the verdicts rest on.
std::vector<std::string> notes_on(const Comparison& comparison);

/// Two standard errors of the row's ratio, as a share of it.
std::optional<double> noise_of(const ComparedRow& row);

std::string comparison_json(const Comparison& comparison);

}  // namespace gpubench
