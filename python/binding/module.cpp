// gpubench._core: races, with the command line's flags. gpubench/_core.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <iterator>

#include "python/binding/driver.hpp"
#include "python/binding/functions.hpp"
#include "python/binding/line_watch.hpp"
#include "python/binding/staging.hpp"
#include "python/binding/tracer.hpp"
#include "python/binding/watch.hpp"
#include "src/cli/options.hpp"
#include "src/findings/diagnosis.hpp"
#include "src/host/host.hpp"
#include "src/host/threads.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/model/statistics.hpp"
#include "src/render/report.hpp"
#include "src/saved/reader.hpp"

namespace gpubench::python {
namespace {

using Words = std::vector<std::string>;

Options options_from(const Words& flags) {
  std::vector<const char*> arguments{"gpubench"};
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  return parse_options(static_cast<int>(arguments.size()), arguments.data());
}

Results run_race(const Words& flags, const nb::object& race, const nb::object& python_listener,
                 const Results* finished) {
  Config config = options_from(flags).config;
  config.selection.all_variants = true;
  config.selection.transfers = {Transfer::pageable};
  config.measures_ceilings = false;  // which explain only work that is declared
  config.starts_threads = false;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): under the GIL
  if (!config.threads && std::getenv("OMP_NUM_THREADS") == nullptr) {
    const TeamSize all(omp_get_num_procs());  // whatever a library has since told OpenMP
    config.threads = default_threads();
  }
  config.open_gpu = [](int /*device*/) { return open_current_gpu(); };

  Listener listener(python_listener);
  const Functions functions(functions_in(race, listener));
  const auto text = [&](const char* name) { return nb::cast<std::string>(race.attr(name)); };
  Workload workload{
      .name = text("name"),
      .summary = "Python functions",
      .size_means = "the argument of the function that makes their inputs",
      .types = {{named(all_dtypes, text("dtype")), nullptr, StreamCheck::off, &functions}}};
  if (const std::string other = text("other_dtype"); !other.empty()) {
    workload.params = {{.name = "input", .default_value = std::string(), .choices = {other}}};
    config.selection.params["input"] = other;
  }
  require_well_formed({workload});
  Watch watch(workload.name, config.environment.max_time, finished);
  return run({workload}, config, watch.added_to(listener.sink()), listener.stop_token());
}

/// For a race whose functions turned out to work in another type than their inputs have.
void set_dtype(Results& results, const std::string& name) {
  const DType dtype = named(all_dtypes, name);
  for (Row& row : results.rows) row.id.point.series.dtype = dtype;
  for (Skipped& skip : results.skipped) skip.point.series.dtype = dtype;
  for (FirstCall& call : results.first_calls) call.point.series.dtype = dtype;
  for (PairedMeasurement& paired : results.paired) paired.sweep.series.dtype = dtype;
  for (CutShort& crossover : results.cut_short) crossover.sweep.series.dtype = dtype;
  for (ReuseRun& run : results.reuse_runs) run.sweep.series.dtype = dtype;
}

/// Takes the times of `results` away, and leaves one reason in their place.
void withhold(Results& results, const std::string& reason) {
  results.skipped = {{results.rows.at(0).id.point, Status::skipped, reason}};
  results.rows.clear();
}

/// What `other` measured on the same machine, of another workload.
void add_run(Results& results, const Results& other) {
  std::ranges::copy(other.rows, std::back_inserter(results.rows));
  for (Skipped skip : other.skipped) {
    if (skip.status == Status::no_gpu && !results.machine.gpu) continue;  // which is said already
    if (skip.status == Status::no_gpu)
      skip = {skip.point, Status::skipped, other.machine.why_no_gpu};
    results.skipped.push_back(skip);
  }
  results.workloads.insert(other.workloads.begin(), other.workloads.end());
  const auto& libraries = other.machine.called_libraries;
  results.machine.called_libraries.insert(libraries.begin(), libraries.end());
  if (other.machine.gpu) results.machine.gpu = other.machine.gpu;
  results.interrupted |= other.interrupted;
}

/// `run` has timed the function `variant`, and beside it another with the fix.
void add_fix(Results& results, const Results& run, const std::string& fix,
             const std::string& variant, const std::string& code, std::optional<double> error) {
  FixTrial trial{.fix = named(all_fixes, fix), .variant = variant, .code = code, .error = error};
  std::map<std::size_t, Estimate> before;
  for (const Row& row : run.rows) {
    const PointId& point = row.id.point;
    if (point.variant == variant) {
      before[point.size] = time_of(row);
    } else if (row.is_verified && before.contains(point.size)) {
      trial.times.push_back({point.size, before.at(point.size), time_of(row)});
    }
  }
  for (const FirstCall& first : run.first_calls) {
    if (first.point.variant != variant) trial.first_call = std::max(trial.first_call, first.call);
  }
  if (!trial.times.empty()) results.fixes.push_back(trial);
}

/// `launch` is traced with the lines of the `modules` that are the user's own.
GpuTrace trace_function(const std::string& cupti, const Call& launch, const Call& wait,
                        const nb::set& modules, const CallEvents::ReadSource& read_source) {
  CallEvents events;
  const Call watched = [&] {
    const LineWatch watch(modules, events);
    launch();
  };
  GpuTrace trace = trace_call(cupti, watched, wait, events);
  trace.causes = why::causes_in_call(events.finish(read_source));
  return trace;
}

void define_results(const nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def(nb::init<>())
      .def("set_dtype", set_dtype)
      .def("withhold", withhold)
      .def_rw("interrupted", &Results::interrupted)
      .def("add_run", add_run)
      .def("add_fix", add_fix, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("set_unit", [](Results& results, const std::string& workload,
                          const std::string& unit) { results.workloads.at(workload).unit = unit; })
      .def("name_inputs",
           [](Results& results, const Words& names) { results.settings.inputs = names; })
      .def("add_library",
           [](Results& results, const std::string& key, const std::string& version,
              const std::string& threading, int threads) {
             results.machine.called_libraries[key] = {
                 .version = version, .threading = threading, .threads = threads};
           })
      .def("sizes",
           [](const Results& results) {
             std::vector<std::size_t> sizes;
             for (const Row& row : results.rows) add_once(sizes, row.id.point.size);
             return sizes;
           })
      .def("json", [](const Results& results) { return strict_text(json_of(results)); })
      .def("answer", answers_report)
      .def("report", [](const Results& results, bool is_verbose) {
        return console_report(results, is_verbose ? Detail::full : Detail::brief);
      });
}

void define(nb::module_& module) {
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<GpuUnavailable> no_gpu(module, "GpuUnavailable", PyExc_RuntimeError);
  const nb::exception<Unavailable> unavailable(module, "Unavailable", PyExc_RuntimeError);
  nb::class_<GpuTrace>(module, "GpuTrace").def_ro("kernels", &GpuTrace::kernels);
  define_results(module);
  spell_settings_for_python();

  module.def("race", run_race, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("read", [](const std::string& file) { return read_results(file); });
  module.def("note_call", Watch::note_call);
  module.def("ending_signals", Watch::ending_signals);
  module.def("parse_sizes", [](const std::string& spec) { return parse_sizes(spec, "sizes"); });
  module.def("has_opened_gpu", has_opened_gpu);
  module.def("wait_for_gpu", wait_for_gpu);
  module.def("trace", trace_function);
  module.def("staged_upload", staged_upload, nb::call_guard<nb::gil_scoped_release>());
  module.def("staged_download", staged_download, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace
}  // namespace gpubench::python

NB_MODULE(_core, module) { gpubench::python::define(module); }
