#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/analysis/statistics.hpp"
#include "src/run/context.hpp"

namespace gpubench {

CaseFactory::CaseFactory(const Series& series, const SweptCases& swept) : id_(series.id) {
  for (const auto& entry : swept) {
    const Case& subject = *entry.first;
    const auto row = std::ranges::find_if(series.rows, [&](const Row* one) {
      return one->id.point.size == subject.size && one->id.point.series == subject.series;
    });
    if (row == series.rows.end()) continue;
    const std::size_t position = position_of((*row)->id.point, series);
    cases_[position] = entry.first;
    seconds_[position] = entry.second + 1e-6;
  }
  // The first case also paid for what happens once, such as starting a library.
  if (seconds_.size() > 1)
    seconds_.begin()->second =
        std::min(seconds_.begin()->second, std::next(seconds_.begin())->second);
}

Between CaseFactory::between() const {
  const Case& any = *cases_.begin()->second;
  if (std::ranges::any_of(any.user_arrays, [](const auto& given) { return given != nullptr; }))
    return Between::none;
  return any.declared.is_jagged && id_.along.empty() ? Between::powers_of_two : Between::any;
}

std::shared_ptr<const Case> CaseFactory::case_at(std::size_t position) const {
  if (cases_.contains(position)) return cases_.at(position);
  const Case& other = *cases_.begin()->second;
  SeriesId series = id_.series;
  if (!id_.along.empty()) {
    series.params[id_.along] = static_cast<std::int64_t>(position);
    series.suffix += fmt::format("/{}:{}", id_.along, position);
  }
  try {
    return std::make_shared<const Case>(declare_case(*other.implementation, std::move(series),
                                                     id_.along.empty() ? position : id_.size,
                                                     other.seed));
  } catch (const InputError&) {
    return nullptr;
  }
}

double CaseFactory::seconds_to_prepare(std::size_t position) const {
  return on_log_curve(position, seconds_).value_or(0);
}

RowId row_on(const Case& subject, const RowId& like) {
  return {{subject.series, like.point.variant, like.point.target, subject.size},
          like.timer,
          like.transfer};
}

}  // namespace gpubench
