#include "src/report/machine_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/text/strings.hpp"
#include "src/text/units.hpp"

namespace gpubench {
namespace {

std::string cpu_line(const Machine& machine) {
  return wrapped(fmt::format("CPU: {}, {} thread{}, {}", machine.cpu, machine.threads,
                             machine.threads == 1 ? "" : "s", machine.instruction_set));
}

std::string gpu_line(const GpuInfo& gpu) {
  return wrapped(fmt::format("GPU: {}, CUDA {}, driver {}", gpu.name, gpu.runtime, gpu.driver));
}

std::string line(std::string_view label, const std::string& value) {
  return fmt::format("  {:<36}{:>14}\n", label, value);
}

std::string ceiling_lines(const Ceilings& ceilings, bool on_gpu) {
  std::string text;
  for (const auto& [ceiling, value] : ceilings) {
    if (is_on_gpu(ceiling) != on_gpu) continue;
    const CeilingInfo& info = info_of(ceiling);
    if (info.kind == CeilingKind::latency) text += line(info.label, format_time(value));
    if (info.kind == CeilingKind::bandwidth) text += line(info.label, format_bytes(value) + "/s");
    if (info.kind == CeilingKind::arithmetic) text += line(info.label, format_flops(value) + "/s");
    if (info.kind == CeilingKind::integer)
      text += line(info.label, format_operations(value) + "/s");
  }
  return text;
}

std::string library_lines(const Machine& machine) {
  std::string text;
  for (const auto& [name, library] : machine.called_libraries) {
    text += wrapped(printable(fmt::format("{}: {}", name, library_text(library))), 2);
  }
  return text.empty() ? text : "\nLibraries\n" + text;
}

}  // namespace

std::string library_text(const LibraryReport& library) {
  std::vector details{library.threading, library.kernel};
  std::erase(details, "");
  return details.empty() ? library.version
                         : fmt::format("{} ({})", library.version, fmt::join(details, ", "));
}

std::string machine_lines(const Results& results) {
  const Machine& machine = results.machine;
  if (!machine.gpu) return cpu_line(machine);
  return cpu_line(machine) + gpu_line(*machine.gpu) +
         fmt::format("CUDA start-up took {}, which no time below includes.\n",
                     format_time(results.cuda_startup.value_or(0)));
}

std::string machine_report(const Results& results) {
  const Machine& machine = results.machine;
  const Ceilings& ceilings = results.ceilings;
  std::string text = cpu_line(machine) +
                     line("Last-level cache", format_bytes(machine.cache.all_threads_bytes)) +
                     ceiling_lines(ceilings, false);
  if (!machine.gpu) return text + library_lines(machine);

  const GpuInfo& gpu = *machine.gpu;
  text += '\n' + gpu_line(gpu) +
          line("Memory", format_bytes(static_cast<double>(gpu.memory_bytes))) +
          line("L2 cache", format_bytes(static_cast<double>(gpu.cache_bytes))) +
          line("Shares the host's memory", gpu.shares_host_memory ? "yes" : "no") +
          line("Watchdog on long kernels", gpu.has_watchdog ? "on" : "off") +
          line("CUDA start-up", format_time(results.cuda_startup.value_or(0))) +
          ceiling_lines(ceilings, true);
  if (ceilings.contains(Ceiling::gpu_f32) && ceilings.contains(Ceiling::gpu_f64)) {
    text += line("f64:f32", fmt::format("1:{:.1f}", ceilings.at(Ceiling::gpu_f32) /
                                                        ceilings.at(Ceiling::gpu_f64)));
  }
  return text + library_lines(machine);
}

}  // namespace gpubench
