// gpubench._core: run(), with the command line's flags. gpubench/_core.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <iterator>

#include "python/binding/driver.hpp"
#include "python/binding/functions.hpp"
#include "python/binding/tracer.hpp"
#include "src/cli/array_files.hpp"
#include "src/cli/options.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench::python {
namespace {

using Words = std::vector<std::string>;

Options options_from(const Words& flags) {
  std::vector<const char*> arguments{"gpubench"};
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  return parse_options(static_cast<int>(arguments.size()), arguments.data());
}

/// Google Benchmark has one registry for the process, and two runs would disturb each other.
Results run_alone(const std::vector<Workload>& workloads, const Config& config, const Sink& sink,
                  const Listener& listener) {
  static bool is_running = false;  // the interpreter's lock guards it
  if (std::exchange(is_running, true))
    throw std::runtime_error("gpubench is already measuring in this process");
  const std::unique_ptr<bool, void (*)(bool*)> ends(&is_running, [](bool* flag) { *flag = false; });
  return run(workloads, config, sink, listener.stop_token());
}

Results run_built_in(const Words& flags, const nb::object& python_listener) {
  const Options options = options_from(flags);
  Listener listener(python_listener);
  ArrayFiles arrays(options);
  Sink sink = listener.sink();
  sink.on_plan = [&](const Plan& plan) { arrays.expect(plan); };
  sink.on_output = [&](const Point& point, const Arrays& inputs, const Arrays& results) {
    for (const std::string& error : arrays.save(point, inputs, results)) sink.on_notice(error);
  };
  return run_alone(registered_workloads(), options.config, sink, listener);
}

Results run_race(const Words& flags, const nb::object& race, const nb::object& python_listener) {
  Config config = options_from(flags).config;
  config.selection.all_variants = true;
  config.measures_ceilings = false;  // which explain only work that is declared
  config.open_gpu = [](int /*device*/) { return open_current_gpu(); };

  Listener listener(python_listener);
  const Functions functions = functions_in(race, listener);
  const auto text = [&](const char* name) { return nb::cast<std::string>(race.attr(name)); };
  Workload workload{.name = text("name"),
                    .summary = "Python functions",
                    .size_means = "the argument of the function that makes their inputs",
                    .types = {{dtype_named(text("dtype")), nullptr, StreamCheck::off, &functions}}};
  if (const std::string other = text("other_dtype"); !other.empty()) {
    workload.params = {{.name = "input", .default_value = std::string(), .choices = {other}}};
    config.selection.params["input"] = other;
  }
  require_well_formed({workload});
  return run_alone({workload}, config, listener.sink(), listener);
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

void define_results(const nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_rw("interrupted", &Results::interrupted)
      .def("add_run", add_run)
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
  nb::class_<FunctionInfo>(module, "FunctionInfo")
      .def(nb::init<std::string, std::size_t, std::optional<GpuTrace>, std::string>(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg());
  define_results(module);

  module.def("run", run_built_in);
  module.def("race", run_race);
  module.def("check", [](const Words& flags) {
    plan_for(registered_workloads(), options_from(flags).config);
  });
  module.def("workloads", [] { return names_of(registered_workloads(), &Workload::name); });
  module.def("parse_sizes", [](const std::string& spec) { return parse_sizes(spec, "sizes"); });
  module.def("has_opened_gpu", has_opened_gpu);
  module.def("wait_for_gpu", wait_for_gpu);
  module.def("trace", trace_call);
}

}  // namespace
}  // namespace gpubench::python

NB_MODULE(_core, module) { gpubench::python::define(module); }
