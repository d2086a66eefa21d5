#include <exception>

#include "src/cli/options.hpp"
#include "src/cli/process.hpp"
#include "src/plan/case.hpp"

namespace gpubench {
namespace {

ExitStatus run_command(const Options& options) {
  if (options.command == Command::list) return list_command(options);
  if (options.command == Command::machine) return machine_command(options);
  if (options.command == Command::report) return report_command(options);
  if (options.command == Command::compare) return compare_command(options);
  if (options.command == Command::predict) return predict_command(options);
  if (options.command != Command::show_text) return measure_command(options);
  print_result(options.text);
  return ExitStatus::done;
}

ExitStatus run_and_report(int argc, const char* const* argv) {
  try {
    watch_for_interrupts();
    require_well_formed(registered_workloads());
    return run_command(parse_options(argc, argv));
  } catch (const GpuUnavailable& error) {
    notice(std::string("the GPU is required, and is not usable: ") + error.what());
    return ExitStatus::no_gpu;
  } catch (const InputError& error) {
    notice(error.what());
    return ExitStatus::bad_input;
  } catch (const OutOfMemory& error) {
    notice(error.what());
    return ExitStatus::bad_input;
  } catch (const std::exception& error) {
    notice(error.what());
    return ExitStatus::failed;
  }
}

}  // namespace
}  // namespace gpubench

int main(int argc, char** argv) { return static_cast<int>(gpubench::run_and_report(argc, argv)); }
