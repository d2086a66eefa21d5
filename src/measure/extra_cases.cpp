#include "src/measure/extra_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpubench/errors.hpp"

namespace gpubench {

ExtraCases::ExtraCases(const Series& series, const Aftermath& aftermath)
    : id_(series.id), aftermath_(&aftermath) {
  for (const Point& point : *aftermath.points) {
    const auto is_its = [&](const Row* row) {
      return row->id.point.size == point.id.size && row->id.point == point.id;
    };
    if (std::ranges::any_of(series.rows, is_its))
      cases_[position_of(point.id, series)] = point.subject;
  }
}

double ExtraCases::allowance() const { return aftermath_->environment->max_time / 10; }

bool ExtraCases::can_run(Target target) const {
  if (has_failed_ || cases_.empty()) return false;
  Device* const gpu = aftermath_->environment->gpu;
  return target == Target::cpu || (gpu != nullptr && gpu->recover());
}

Between ExtraCases::between() const {
  const Case& any = *cases_.begin()->second;
  if (std::ranges::any_of(any.user_arrays, [](const auto& given) { return given != nullptr; }))
    return Between::none;
  return any.declared.is_jagged && id_.along.empty() ? Between::powers_of_two : Between::any;
}

bool ExtraCases::attempt(std::size_t position, const std::string& what,
                         const std::function<void(Arena&)>& work) {
  if (aftermath_->on_step) {
    aftermath_->on_step(fmt::format("{} {}: {} at {}", id_.series.workload,
                                    name_of(id_.series.dtype), what, position));
  }
  try {
    Arena arena(case_at(position), *aftermath_->environment);
    work(arena);
    return true;
  } catch (const InputError&) {  // the workload refuses this value
    return false;
  } catch (const Arena::Stopped& stopped) {
    has_failed_ = stopped.skip.status == Status::failed;
    if (has_failed_) aftermath_->recorder->add(stopped.skip);
    return false;
  }
}

std::shared_ptr<const Case> ExtraCases::case_at(std::size_t position) const {
  if (cases_.contains(position)) return cases_.at(position);
  const Case& other = *cases_.begin()->second;
  SeriesId series = id_.series;
  if (!id_.along.empty()) {
    series.params[id_.along] = static_cast<std::int64_t>(position);
    series.suffix += fmt::format("/{}:{}", id_.along, position);
  }
  return std::make_shared<const Case>(declare_case(*other.implementation, std::move(series),
                                                   id_.along.empty() ? position : id_.size,
                                                   other.seed));
}

}  // namespace gpubench
