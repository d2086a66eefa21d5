#include "src/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/io/pattern.hpp"
#include "src/io/strings.hpp"
#include "src/plan/settings.hpp"
#include "src/subjects/subject.hpp"

namespace gpubench {
namespace {

using Names = std::vector<std::string>;
using Selections = std::vector<Selection>;
using Types = std::vector<const Implementation*>;
using Workloads = std::vector<const Workload*>;

/// Each of `wanted` must be among the names that `names_in` gives for some workload.
template <class NamesIn>
void require_known(const Workloads& workloads, std::string_view flag, const Names& wanted,
                   const NamesIn& names_in) {
  Names known;
  for (const Workload* workload : workloads) {
    for (const std::string& name : names_in(*workload)) add_once(known, name);
  }
  for (const std::string& name : wanted) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError(fmt::format("{}: there is no '{}' for {}; {}", flag, name,
                                   listed(names_of(workloads, &Workload::name)),
                                   known.empty() ? "leave it out" : "choose " + listed(known)));
    }
  }
}

void require_all_known(const Workloads& workloads, const Selection& selection) {
  require_known(workloads, "--dtype", names_of(selection.dtypes), dtype_names);
  require_known(workloads, "--variants", selection.variants, variant_names);
  require_known(workloads, "--param",
                names_of(selection.params, [](const auto& one) { return one.first; }),
                [](const Workload& workload) { return names_of(workload.params, &Param::name); });
}

Types types_of(const Workload& workload, const Selection& selection) {
  if (!selection.all_dtypes && selection.dtypes.empty()) return {workload.types.data()};
  Types types;
  for (const Implementation& type : workload.types) {
    if (selection.all_dtypes || std::ranges::count(selection.dtypes, type.dtype) > 0) {
      types.push_back(&type);
    }
  }
  return types;
}

bool is_usual(const Variant& variant) { return variant.role != VariantRole::named; }

/// By default, the variants with the usual names; or all of a side that has none of those.
bool is_selected(const Variant& variant, const Declaration& declared, const Selection& selection) {
  if (selection.all_variants) return true;
  if (!selection.variants.empty()) return std::ranges::count(selection.variants, variant.name) > 0;
  return is_usual(variant) || std::ranges::none_of(declared.variants, [&](const Variant& other) {
           return other.target == variant.target && is_usual(other);
         });
}

void require_few_enough(std::size_t points) {
  if (points <= most_points) return;
  throw InputError(
      fmt::format("this makes {} points, and a run takes at most {}; choose fewer --sizes, --param "
                  "values or --variants",
                  points, most_points));
}

class Planner {
 public:
  Planner(const Selection& selection, const Workloads& workloads, double memory_limit)
      : selection_(&selection),
        variants_not_met_(selection.variants),
        inputs_(selection, workloads.size() == 1 ? workloads[0] : nullptr, memory_limit) {}

  void add(const Workload& workload) {
    const auto types = types_of(workload, *selection_);
    if (types.empty()) return lack_the_types_.push_back(workload.name);
    const auto settings = naming(workload, [&] { return each_setting(workload, *selection_); });
    swept_ = swept_in(settings);
    const std::size_t before = plan_.points.size();
    if (selection_->inputs.empty()) {
      naming(workload, [&] { add_generated(workload, types, settings); });
    } else {
      add_from_files(workload, types, settings);
    }
    for (const Point& point : plan_.points | std::views::drop(before))
      std::erase(variants_not_met_, point.id.variant);
    if (!workload.is_built_in && selection_->variants.empty() && plan_.points.size() > before)
      note_unselected(*plan_.points.back().instance);
  }

  void leave_out(const std::string& why) { refusals_.push_back(why); }

  Plan finish() && {
    // One workload that cannot take the files does not stop the others.
    if (plan_.points.empty() && !refusals_.empty()) throw InputError(refusals_.front());
    for (const std::string& refusal : refusals_) plan_.notices.push_back("left out " + refusal);
    if (!lack_the_types_.empty()) {
      plan_.notices.push_back("left out, for lack of the types in --dtype: " +
                              listed(lack_the_types_, "and"));
    }
    if (plan_.points.empty()) {
      throw InputError("none of these --variants exists for these types; try --dtype=all");
    }
    for (const std::string& name : variants_not_met_)
      plan_.notices.push_back(name + " does not exist for these types; try --dtype=all");
    std::set<std::string> said;  // each value of a sweep would say the same
    std::erase_if(plan_.notices, [&](const std::string& one) { return !said.insert(one).second; });
    return std::move(plan_);
  }

 private:
  void note_unselected(const Case& instance) {
    Names left_out;
    for (const Variant& variant : instance.declared.variants) {
      if (!is_selected(variant, instance.declared, *selection_)) left_out.push_back(variant.name);
    }
    if (left_out.empty()) return;
    plan_.notices.push_back(fmt::format("{}: {} {} left out; --variants=all runs every variant",
                                        instance.series.workload, listed(left_out, "and"),
                                        left_out.size() == 1 ? "is" : "are"));
  }

  std::vector<std::size_t> sizes_for(const Workload& workload) {
    if (!selection_->sizes.empty()) return selection_->sizes;
    auto sizes = parse_sizes(workload.default_sizes);
    const auto is_axis = [&](const Param& param) {
      return std::holds_alternative<std::int64_t>(param.default_value) &&
             std::ranges::count(swept_, param.name) > 0;
    };
    if (std::ranges::none_of(workload.params, is_axis)) return sizes;
    plan_.notices.push_back(fmt::format("{} is swept at size {}; {} chooses others", workload.name,
                                        format_size(sizes.back()), setting("sizes")));
    return {sizes.back()};
  }

  void add_generated(const Workload& workload, const Types& types, const Selections& settings) {
    const auto sizes = sizes_for(workload);
    std::size_t cases_left = types.size() * settings.size() * sizes.size();
    for (const Implementation* type : types) {
      for (const Selection& setting : settings) {
        const SeriesId series = series_for(workload, type->dtype, setting, {});
        for (const std::size_t size : sizes) {
          const std::size_t before = plan_.points.size();
          add_points(declare_case(*type, series, size, setting.seed));
          require_few_enough(before + (cases_left-- * (plan_.points.size() - before)));
        }
      }
    }
  }

  void add_from_files(const Workload& workload, Types types, const Selections& settings) {
    if (!selection_->all_dtypes && selection_->dtypes.empty()) types = {nullptr};
    for (const Implementation* type : types) {
      for (const Selection& setting : settings) {
        try {
          add_points(type == nullptr ? inputs_.case_in_best_type(workload, setting, plan_.notices)
                                     : inputs_.case_in(workload, *type, setting, plan_.notices));
        } catch (const InputError& error) {
          leave_out(fmt::format("{}: {}", workload.name, error.what()));
        }
      }
    }
  }

  void add_points(Case made) {
    made.swept = swept_;
    const auto instance = std::make_shared<const Case>(std::move(made));
    for (const Variant& variant : instance->declared.variants) {
      if (!is_selected(variant, instance->declared, *selection_)) continue;
      const PointId id = point_of(*instance, variant);
      plan_.points.push_back({id, instance, rows_of(id, *instance, variant)});
    }
  }

  std::vector<RowId> rows_of(const PointId& point, const Case& instance, const Variant& variant) {
    if (point.target == Target::cpu) return {{point, Timer::total, {}}};
    std::vector<RowId> rows;
    const auto add = [&](std::optional<Transfer> transfer) {
      const auto timers = instance.subject->timers_for(instance, variant, transfer);
      for (const Timer timer : timers) rows.push_back({point, timer, transfer});
      return !timers.empty();
    };
    add(std::nullopt);
    for (const Transfer transfer : selection_->transfers) {
      if (add(transfer)) continue;
      plan_.unsupported.push_back(
          {point, Status::skipped, "cannot be split: " + instance.declared.why_whole, transfer});
    }
    return rows;
  }

  const Selection* selection_;
  Names variants_not_met_;
  UserInputs inputs_;
  Plan plan_;
  Names refusals_;
  Names lack_the_types_;
  Names swept_;  ///< of the workload being added
};

/// Google Benchmark would match against names with its own settings appended, so that "total$"
/// found nothing. This follows its rules on the names that users see.
void apply_row_filter(Plan& plan, const std::string& filter) {
  if (filter.empty() || filter == "all") return;
  const bool is_negative = filter.starts_with('-');
  const Pattern pattern(filter.substr(is_negative ? 1 : 0), "--benchmark_filter");
  const std::string example = name_of(plan.points[0].rows[0]);
  for (Point& point : plan.points) {
    std::erase_if(point.rows,
                  [&](const RowId& row) { return pattern.is_in(name_of(row)) == is_negative; });
  }
  std::erase_if(plan.points, [](const Point& point) { return point.rows.empty(); });
  if (plan.points.empty()) {
    throw InputError(fmt::format("--benchmark_filter: '{}' selects no row; their names are like {}",
                                 filter, example));
  }
}

}  // namespace

Workloads filter_workloads(const std::vector<Workload>& workloads, const std::string& filter) {
  const Pattern pattern(filter, "--filter");
  Workloads matching;
  for (const Workload& workload : workloads) {
    if (pattern.is_in(workload.name)) matching.push_back(&workload);
  }
  if (matching.empty()) {
    throw InputError(fmt::format("--filter: '{}' matches no workload; there are {}", filter,
                                 listed(names_of(workloads, &Workload::name), "and")));
  }
  return matching;
}

Plan make_plan(const std::vector<Workload>& workloads, const Selection& selection,
               double memory_limit) {
  const Workloads selected = filter_workloads(workloads, selection.filter);
  require_all_known(selected, selection);
  if (!selection.inputs.empty() && !selection.sizes.empty()) {
    throw InputError("--input sets the size; leave out --sizes");
  }
  Planner planner(selection, selected, memory_limit);
  for (const Workload* workload : selected) {
    if (const auto choice = choice_meant_for_others(*workload, selected, selection)) {
      planner.leave_out(fmt::format("{}: it has no {}", workload->name, *choice));
    } else {
      planner.add(*workload);
    }
  }
  Plan plan = std::move(planner).finish();
  apply_row_filter(plan, selection.row_filter);
  return plan;
}

}  // namespace gpubench
