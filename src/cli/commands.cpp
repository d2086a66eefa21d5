#include "src/cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "gpubench/errors.hpp"
#include "src/analysis/limits.hpp"
#include "src/analysis/warnings.hpp"
#include "src/cli/hardware.hpp"
#include "src/cli/interrupt.hpp"
#include "src/cli/publisher.hpp"
#include "src/cli/terminal.hpp"
#include "src/io/files.hpp"
#include "src/io/json.hpp"
#include "src/measure/current_point.hpp"
#include "src/measure/follow_up.hpp"
#include "src/measure/run_points.hpp"
#include "src/plan/case.hpp"
#include "src/plan/plan.hpp"
#include "src/report/machine_text.hpp"
#include "src/report/report.hpp"
#include "src/results/reader.hpp"

namespace gpubench {
namespace {

bool needs_gpu(const Point& point) { return point.id.target == Target::gpu; }

GpuNeed gpu_need_of(const Plan& plan) {
  if (std::ranges::all_of(plan.points, needs_gpu)) return GpuNeed::required;
  return std::ranges::any_of(plan.points, needs_gpu) ? GpuNeed::wanted : GpuNeed::none;
}

/// Returns whether there were any.
bool leave_out_gpu_points(Plan& plan, Results& results) {
  const std::string& why = results.machine.why_no_gpu;
  for (const Point& point : plan.points) {
    if (needs_gpu(point))
      results.skipped.push_back({point.id, Status::no_gpu, no_gpu_prefix + why});
  }
  if (std::erase_if(plan.points, needs_gpu) == 0) return false;
  notice("no GPU, so only the CPU variants run: " + why);
  return true;
}

std::set<Ceiling> ceilings_for(const Plan& plan) {
  std::set<Ceiling> needed;
  if (std::ranges::any_of(plan.points, needs_gpu)) {
    needed = ceilings_for_any_job();  // so that any such run suits predict --from
    needed.insert(Ceiling::pinning);
  }
  for (const Point& point : plan.points) {
    const Demand demand = demand_of(point.subject->declared);
    for (const RowId& row : point.rows) needed.merge(ceilings_needed(row, demand));
  }
  return needed;
}

void record_libraries(const Machine& machine, Recorder& recorder) {
  for (const Workload& workload : registered_workloads()) {
    for (const Variant& variant : variants_of(workload)) {
      if (variant.library == nullptr || (variant.target == Target::gpu && !machine.gpu)) continue;
      try {
        recorder.add(*variant.library, load(*variant.library));
      } catch (const Unavailable& error) {
        recorder.add(*variant.library, {.version = fmt::format("unavailable: {}", error.what())});
      }
    }
  }
}

/// Runs `measure`, and publishes what it recorded even if Ctrl-C or a crash cuts it short.
template <class Measure>
Results record_and_publish(Results start, Publisher& publisher, const Measure& measure) {
  Recorder recorder(std::move(start));
  const OnInterrupt keep_what_is_finished([&](const std::string& fault) {
    const auto culprit = fault.empty() ? std::nullopt : CurrentPoint::innermost();
    if (culprit) recorder.add({*culprit, Status::failed, fault});
    Results results = recorder.results();
    results.interrupted = true;
    publisher.publish(results);
    if (!fault.empty())
      notice(fmt::format("{} {}", culprit ? name_of(*culprit) : "the program", fault));
  });
  measure(recorder);
  Results results = recorder.results();
  publisher.publish(results);
  return results;
}

void show_step(const std::string& what) {
  const auto lock = defer_interrupts();  // or this line could land in the middle of the table
  show_progress(what);
}

void show_row(const RowId& row, std::size_t done, std::size_t total) {
  show_step(fmt::format("[{}/{}] {}", done + 1, total, name_of(row)));
}

ExitStatus status_of(const Publisher& publisher) {
  return publisher.wrote_everything() ? ExitStatus::done : ExitStatus::bad_input;
}

ExitStatus conclude(const Results& results, const Publisher& publisher) {
  const auto& skips = results.skipped;
  if (const auto failed = std::ranges::find(skips, Status::failed, &Skipped::status);
      failed != skips.end()) {
    const auto count = std::ranges::count(skips, Status::failed, &Skipped::status);
    notice(fmt::format("{} failed{}: {}", name_of(failed->point),
                       count > 1 ? fmt::format(", the first of {}", count) : "", failed->reason));
    return ExitStatus::failed;
  }
  const auto is_live = [&](const PointId& point) { return !is_recorded(point.target, results); };
  if (std::ranges::any_of(results.rows, [&](const Row& row) { return is_live(row.id.point); }))
    return status_of(publisher);
  const Skipped& first = *std::ranges::find_if(skips, [&](const Skipped& skip) {
    return skip.status == Status::skipped && !skip.transfer && is_live(skip.point);
  });
  throw InputError(fmt::format("nothing could be run: {}: {}", name_of(first.point), first.reason));
}

}  // namespace

ExitStatus measure_command(const Options& options) {
  Hardware hardware(options);
  Plan plan =
      make_plan(registered_workloads(), options.selection, hardware.environment().max_memory);
  if (options.command == Command::list_rows) {
    for (const Point& point : plan.points) {
      for (const RowId& row : point.rows) print_result(name_of(row) + '\n');
    }
    return ExitStatus::done;
  }
  Publisher publisher(options, plan, console_report);
  const bool borrows_gpu = !options.gpu_from.empty();
  if (borrows_gpu && gpu_need_of(plan) != GpuNeed::wanted)
    throw InputError("--gpu-from sets CPU variants against GPU variants; select some of each");
  hardware.start_gpu(borrows_gpu ? GpuNeed::none : gpu_need_of(plan));

  Results start = hardware.description();
  if (start.machine.gpu || borrows_gpu) start.skipped = plan.unsupported;
  if (borrows_gpu) borrow_gpu(options.gpu_from, plan, start);
  const bool lacks_gpu = !start.machine.gpu && leave_out_gpu_points(plan, start);
  for (const std::string& text : plan.notices) notice(text);

  const Results results = record_and_publish(std::move(start), publisher, [&](Recorder& recorder) {
    if (!options.dry_run && !options.no_ceilings)
      hardware.measure_ceilings(ceilings_for(plan), recorder);
    run_points(plan.points, options.schedule, hardware.environment(), recorder,
               std::bind_front(&Publisher::save_arrays, &publisher), show_row);
    if (options.dry_run || options.no_refine) return;
    const Aftermath aftermath{&plan.points, &hardware.environment(), &recorder, show_step};
    narrow_crossovers(aftermath);
    check_reuse(aftermath);
  });
  const ExitStatus status = conclude(results, publisher);
  if (lacks_gpu && status == ExitStatus::done)
    notice(
        "to see whether a GPU would help, add --gpu-from=FILE, with a run saved on one; "
        "results/all.json comes with gpubench, and has its built-in workloads");
  return status;
}

ExitStatus machine_command(const Options& options) {
  Hardware hardware(options);
  Publisher publisher(options, {}, machine_report);
  hardware.start_gpu(GpuNeed::wanted);
  const Machine& machine = hardware.description().machine;
  if (!machine.gpu) notice("no GPU: " + machine.why_no_gpu);

  std::set<Ceiling> all;
  for (const CeilingInfo& info : all_ceilings) all.insert(info.id);
  record_and_publish(hardware.description(), publisher, [&](Recorder& recorder) {
    hardware.measure_ceilings(all, recorder);
    record_libraries(machine, recorder);
  });
  return status_of(publisher);
}

ExitStatus list_command(const Options& options) {
  const auto workloads = filter_workloads(registered_workloads(), options.selection.filter);
  const auto render = [&](Format format) {
    return format == Format::json ? catalogue_json(workloads) : catalogue_text(workloads);
  };
  for (const OutputFile& file : options.outputs.files) {
    require_writable(file.path);
    write_atomically(file.path, {render(file.format)});
  }
  print_result(render(options.outputs.standard_output));
  return ExitStatus::done;
}

ExitStatus report_command(const Options& options) {
  const nlohmann::json file = read_json(options.saved_run);
  const Results results = results_in(file, options.saved_run);
  if (options.report_format == ReportFormat::markdown) {
    print_result(markdown_report(results));
    return ExitStatus::done;
  }
  if (options.report_format == ReportFormat::csv) {
    print_result(csv_of(file, true));
  } else {
    print_result(results.rows.empty() ? machine_report(results) : console_report(results));
  }
  for (const Warning& warning : warnings_in(results)) notice("warning: " + warning.message);
  return ExitStatus::done;
}

}  // namespace gpubench
