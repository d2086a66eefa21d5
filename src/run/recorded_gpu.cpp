#include "src/run/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpubench/errors.hpp"
#include "src/findings/prediction.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/model/statistics.hpp"
#include "src/saved/reader.hpp"

namespace gpubench {
namespace {

/// What the user could ask for instead.
std::string nearest_offer(const Results& saved, const Point& asked) {
  const PointId& wanted = asked.id;
  std::vector<std::string> sizes;
  std::vector<std::string> series;
  std::vector<std::string> workloads;
  for (const Row& row : saved.rows) {
    const PointId& point = row.id.point;
    if (point.target != Target::gpu) continue;
    const SeriesId& id = point.series;
    add_once(workloads, id.workload);
    if (id.workload != wanted.series.workload) continue;
    add_once(series,
             fmt::format("{}/{}/{}{}", id.workload, name_of(id.dtype), point.variant, id.suffix));
    if (id.dtype == wanted.series.dtype && id.suffix == wanted.series.suffix &&
        point.variant == wanted.variant && point.size != wanted.size) {
      add_once(sizes, format_size(point.size));
    }
  }
  if (workloads.empty()) return "it has only ceilings, which suit 'gpubench predict'";
  if (series.empty()) return "it has " + listed(workloads, "and");
  if (!sizes.empty()) {
    return asked.instance->declared.is_jagged || sizes.size() == 1
               ? "it has only the sizes " + listed(sizes, "and")
               : "it has the sizes " + listed(sizes, "and") +
                     ", and serves those between close ones";
  }
  const Demand job = demand_of(asked.instance->declared);
  const DType dtype = wanted.series.dtype;
  const std::string command = predict_command(
      job.input_bytes, job.output_bytes, fmt::format("--flops={:.0f}", job.cost.flops),
      std::ranges::count(job_dtypes, dtype) > 0 ? std::optional(dtype) : std::nullopt);
  return fmt::format(
      "it has {}, with a {} cache and no other parameters or shapes; for an estimate, name a card: "
      "{}",
      listed(series, "and"), name_of(saved.settings.cache), command);
}

/// What tells two jobs of one series and size apart.
struct Task {
  explicit Task(const Row& row) : demand(row.demand), shape(row.shape) {}
  explicit Task(const Declaration& declared) : demand(demand_of(declared)), shape(declared.shape) {}

  /// The bytes of output are left out, as a row counts only those that were used.
  [[nodiscard]] std::array<double, 5> amounts() const {
    return {demand.input_bytes, demand.footprint_bytes, demand.cost.bytes, demand.cost.flops,
            demand.cost.dependent_loads};
  }

  /// A file may split a batch over several axes, or shape what is generated flat.
  [[nodiscard]] bool is_same_as(const Task& other) const {
    const auto is_close = [](double one, double two) { return std::abs(one - two) <= 1e-9 * one; };
    const bool has_same_shape =
        shape.size() == other.shape.size()
            ? shape == other.shape
            : shape.empty() || other.shape.empty() || shape.back() == other.shape.back();
    return has_same_shape && std::ranges::equal(amounts(), other.amounts(), is_close);
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{}{} of arrays and {:g} operations",
                       shape.empty() ? "" : format_shape(shape) + " with ",
                       format_bytes(demand.footprint_bytes), demand.cost.flops);
  }

  Demand demand;
  Shape shape;
};

/// What a run with no --input would do at this size. Empty if the workload refuses that.
std::optional<Task> generated_task(const Case& instance, std::size_t size) try {
  return Task(
      declare_case(*instance.implementation, instance.series, size, instance.seed).declared);
} catch (const InputError&) {
  return std::nullopt;
}

/// What this timer's time grows with. For the GPU's total, that is the part of its copies.
double amount_of(const RowId& id, const Demand& demand) {
  if (id.timer == Timer::h2d) return demand.input_bytes;
  if (id.timer == Timer::d2h) return demand.output_bytes;
  if (id.transfer) return demand.input_bytes + demand.output_bytes;
  return demand.cost.flops > 0 ? demand.cost.flops : demand.cost.bytes;
}

/// How far the second of three jobs is on the way from the first to the third.
double part_of_way(const RowId& id, const std::array<Demand, 3>& jobs) {
  const double least = amount_of(id, jobs[0]);
  const double range = amount_of(id, jobs[2]) - least;
  return range > 0 ? std::clamp((amount_of(id, jobs[1]) - least) / range, 0.0, 1.0) : 0;
}

Row interpolated(const Row& below, const Row& above, const Demand& demand, double part) {
  constexpr double usual_error = 1.1;
  const Estimate from = time_of(below);
  const Estimate to = time_of(above);
  const Estimate time{std::lerp(from.median, to.median, part),
                      std::lerp(from.low, to.low, part) / usual_error,
                      std::lerp(from.high, to.high, part) * usual_error};
  return {.demand = demand,
          .check = above.check,
          .library = above.library,
          .interpolated_from = {below.id.point.size, above.id.point.size},
          .repetitions = {{.time = time, .samples = 1}}};
}

/// A saved run's rows, at their own sizes and between them.
class SavedRows {
 public:
  explicit SavedRows(const Results& saved) {
    for (const Row& row : saved.rows) {
      curves_[curve_name(row.id)][row.id.point.size] = &row;
      if (row.id.point.target == Target::cpu)
        cpu_variants_[row.id.point.variant] = row.id.point.role;
    }
  }

  /// How the recorded job differs from this row's, in words. Empty if it does not.
  [[nodiscard]] std::string difference_from(const RowId& id, const Case& instance) const {
    const auto [below, above] = rows_around(id, instance);
    const auto between = [](const std::optional<Task>& theirs, const std::optional<Task>& ours) {
      if (!theirs || !ours) return std::string("its job has other sizes than this one");
      return theirs->is_same_as(*ours)
                 ? ""
                 : fmt::format("its job is {}, where this one is {}", theirs->text(), ours->text());
    };
    if (above == nullptr) return "";
    if (below == above) return between(Task(*above), Task(instance.declared));
    for (const Row* row : {below, above}) {
      std::string found = between(Task(*row), generated_task(instance, row->id.point.size));
      if (!found.empty()) return found;
    }
    return between(generated_task(instance, instance.size), Task(instance.declared));
  }

  [[nodiscard]] std::optional<Row> row_for(const RowId& id, const Case& instance) const {
    const auto [below, above] = rows_around(id, instance);
    if (above == nullptr || !difference_from(id, instance).empty()) return std::nullopt;
    const Declaration& declared = instance.declared;
    Row row = *above;
    if (below != above) {
      Demand demand = demand_of(declared);
      const auto variant = std::ranges::find(declared.variants, id.point.variant, &Variant::name);
      if (variant != declared.variants.end()) {
        if (!variant->skip_reason.empty()) return std::nullopt;
        demand = demand_of(declared, *variant);
      }
      row = interpolated(*below, *above, demand, part_between(*below, *above, instance));
    }
    row.id = id;
    row.shape = declared.shape;
    row.alternative = declared.alternative;
    return row;
  }

  [[nodiscard]] std::optional<Row> fastest_on_cpu(const Case& instance) const {
    std::optional<Row> fastest;
    for (const auto& [variant, role] : cpu_variants_) {
      const auto row =
          row_for({{instance.series, variant, Target::cpu, instance.size, role}}, instance);
      if (row && (!fastest || time_of(*row).median < time_of(*fastest).median)) fastest = row;
    }
    return fastest;
  }

 private:
  static constexpr std::size_t widest_gap = 16;  // as a factor; a curve can bend within a wider one

  static std::string curve_name(RowId id) {
    id.point.size = 0;
    return name_of(id);
  }

  /// Both are one row if that size was recorded, and null if it cannot be interpolated.
  [[nodiscard]] std::pair<const Row*, const Row*> rows_around(const RowId& id,
                                                              const Case& instance) const {
    const auto curve = curves_.find(curve_name(id));
    if (curve == curves_.end()) return {};
    const auto above = curve->second.lower_bound(id.point.size);
    if (above == curve->second.end()) return {};
    if (above->first == id.point.size) return {above->second, above->second};
    if (above == curve->second.begin() || instance.declared.is_jagged ||
        above->first / std::prev(above)->first > widest_gap)
      return {};
    return {std::prev(above)->second, above->second};
  }

  /// A time is a fixed cost plus one for each byte or operation. A total has both: the kernel's
  /// share of its rise goes by the work, and the rest by the bytes that are copied.
  [[nodiscard]] double part_between(const Row& below, const Row& above,
                                    const Case& instance) const {
    const auto as_declared = [&](const Row& row) {
      return generated_task(instance, row.id.point.size).value_or(Task(row)).demand;
    };
    const auto rise = [](const Row& from, const Row& to) {
      return time_of(to).median - time_of(from).median;
    };
    const std::array jobs{as_declared(below), demand_of(instance.declared), as_declared(above)};
    const double part = part_of_way(above.id, jobs);
    if (above.id.timer != Timer::total || rise(below, above) <= 0) return part;
    const Row* const first = rows_around({below.id.point, Timer::resident}, instance).first;
    const Row* const last = rows_around({above.id.point, Timer::resident}, instance).second;
    if (first == nullptr || last == nullptr) return part;
    return std::lerp(part, part_of_way(last->id, jobs),
                     std::clamp(rise(*first, *last) / rise(below, above), 0.0, 1.0));
  }

  std::map<std::string, std::map<std::size_t, const Row*>> curves_;
  std::map<std::string, VariantRole> cpu_variants_;
};

void use_recorded_rows(const Results& saved, const Plan& plan, Recording& recording,
                       Results& results) {
  const SavedRows rows(saved);
  const Point* first = nullptr;
  std::set<const Case*> seen;
  for (const Point& point : plan.points) {
    if (point.id.target != Target::gpu) continue;
    if (first == nullptr) first = &point;
    std::vector<std::optional<Transfer>> lacking;
    for (const RowId& id : point.rows) {
      if (auto row = rows.row_for(id, *point.instance)) {
        results.rows.push_back(std::move(*row));
      } else {
        add_once(lacking, id.transfer);
      }
    }
    if (results.rows.empty() || results.rows.back().id.point != point.id) lacking = {std::nullopt};
    for (const auto transfer : lacking) {
      const std::string difference = rows.difference_from(point.rows[0], *point.instance);
      results.skipped.push_back(
          {point.id, Status::skipped,
           recording.file + " does not have it" + (difference.empty() ? "" : ": " + difference),
           transfer});
    }
    if (!seen.insert(point.instance.get()).second) continue;
    if (auto row = rows.fastest_on_cpu(*point.instance)) recording.cpu_rows.push_back(*row);
  }
  if (first != nullptr && results.rows.empty()) {
    const std::string difference = rows.difference_from(first->rows[0], *first->instance);
    throw InputError(fmt::format(
        "--gpu-from: '{}' has none of the selected GPU rows, such as {}; {}", recording.file,
        name_of(first->rows[0]), difference.empty() ? nearest_offer(saved, *first) : difference));
  }
}

}  // namespace

void use_recorded_gpu(const std::string& file, Plan& plan, Results& results) {
  const Results saved = read_results(file);
  if (!saved.machine.gpu) {
    throw InputError(
        fmt::format("--gpu-from: '{}' was not measured on a GPU; results/all.json was", file));
  }
  if (!saved.settings.inputs.empty()) {
    throw InputError(fmt::format(
        "--gpu-from: '{}' was measured on data from --input, which this run lacks", file));
  }
  Recording& recording = results.recording.emplace(Recording{file, date_of(saved), saved.machine});
  results.machine.why_no_gpu = "--gpu-from took its place";
  results.cuda_startup = saved.cuda_startup;
  results.staging_startup = saved.staging_startup;
  for (const auto& [ceiling, value] : saved.ceilings) {
    if (is_on_gpu(ceiling)) results.ceilings[ceiling] = value;
  }
  use_recorded_rows(saved, plan, recording, results);
  for (const FirstCall& first : saved.first_calls) {
    const auto is_its = [&](const Row& row) {
      return row.id.point.series == first.point.series &&
             row.id.point.variant == first.point.variant;
    };
    if (std::ranges::any_of(results.rows, is_its)) results.first_calls.push_back(first);
  }
  std::erase_if(plan.points, [](const Point& point) { return point.id.target == Target::gpu; });
}

}  // namespace gpubench
