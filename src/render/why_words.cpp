// The words for each kind of finding of `gpubench why`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/render/why.hpp"

namespace gpubench::why {
namespace {

using trace::Form;
using trace::Trace;

constexpr double large_copy = 1 << 20;  // bytes; a smaller one says little of the link's rate
constexpr double least_to_port = 0.05;  // seconds; starting CUDA takes several times that
constexpr double least_to_explain = 0.25;
constexpr std::size_t longest_name = 40;

/// "1 launch", "12,000 launches".
std::string many(double count, std::string_view one, std::string_view several = "") {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  if (digits == "1") return fmt::format("1 {}", one);
  return several.empty() ? fmt::format("{} {}s", digits, one)
                         : fmt::format("{} {}", digits, several);
}

std::string kernel_text(const std::string& name) {
  if (name.empty() || name.starts_with("cuGraphLaunch")) return "a kernel";
  return "kernel " + shortened(name, longest_name);
}

std::string at(const trace::Place& place) {
  const std::string text = place_text(place);
  return text.empty() ? "" : (place.line > 0 ? " at " : " in ") + text;
}

std::string gain_from(double saving, const Trace& trace) {
  const std::string part =
      fmt::format("{} of the {}", format_time(saving), format_time(trace.wall_time));
  if (saving > 0.95 * trace.wall_time) return part + ", which is nearly the whole run.";
  return fmt::format("{}, which would make the run {} as fast.", part,
                     format_ratio(trace.wall_time / (trace.wall_time - saving)));
}

std::string each(const trace::Tally& tally) {
  return format_time(tally.time / std::max(tally.count, 1.0));
}

Words no_gpu_work(const Finding& finding, const Trace& trace) {
  const bool lacks_gpu = trace.problems.contains(trace::Problem::no_gpu);
  const char* const reason = trace.started_cuda ? "the program started CUDA, but launched nothing"
                                                : "the program never started CUDA";
  Words words{fmt::format("No kernel ran on the GPU: {}.",
                          lacks_gpu ? "this machine has no GPU that CUDA can use" : reason)};
  const auto lines = names_of(costliest_lines(finding), [](const Line& line) {
    return fmt::format("{} ({}{})", place_text(line.place), format_time(line.tally.time),
                       line.main.form == Form::waiting ? ", waiting" : "");
  });
  if (!lines.empty()) words.what += fmt::format(" The time went to {}.", listed(lines, "and"));
  if (has_failed(trace)) {
    words.action = "The program failed; fix that first.";
    return words;
  }
  const bool has_compiled = !trace.started_cuda && std::ranges::count(trace.shares, Form::compiling,
                                                                      &trace::Share::form) > 0;
  if (finding.saving < least_to_port) {
    if (has_compiled) words.what += " What it compiled ran on the CPU.";
    if (!lines.empty())
      words.what += fmt::format(" It computes too little for a GPU to help: under {:.0f} ms.",
                                1e3 * least_to_port);
    return words;
  }
  const std::string port =
      trace.is_python
          ? "Put the arrays on the GPU, with cupy.asarray or .to(\"cuda\"), and work on them whole."
          : "Move the costly loops into kernels. 'gpubench predict' says whether that would pay.";
  words.action =
      lacks_gpu ? "Check the driver with nvidia-smi, or run this where there is a GPU. "
                  "'gpubench predict' estimates what a card would gain."
                : port + (has_compiled ? " A decorator such as @jit compiles for the CPU." : "");
  words.gain = gain_from(finding.saving, trace);
  return words;
}

Words cuda_error(const trace::Failure& failure) {
  static const std::map<std::uint32_t, std::pair<const char*, const char*>> meanings{
      {1,
       {"was refused, and never ran: a size of its launch is out of range",
        "Use at most 1024 threads in a block and at least 1 block, and check each launch's "
        "status."}},
      {209,
       {"was refused, and never ran: it was not compiled for this GPU",
        "Compile it for this GPU, as with nvcc -arch=native."}},
      {700,
       {"used an illegal address",
        "Check its indices against the arrays' sizes. compute-sanitizer shows the access."}},
      {701,
       {"was refused, and never ran: a block needs more registers than the GPU has",
        "Use fewer threads in a block, and check each launch's status."}},
      {702,
       {"was killed by the display's watchdog, which allows a kernel only a few seconds",
        "Split its work over launches of under a second, or use a GPU that drives no display."}},
      {710,
       {"failed an assertion, as an index or a label that is out of range does",
        "Check the values that this line is given; the assertion's own message is above."}},
      {716,
       {"used a misaligned address",
        "Check its pointers' casts. compute-sanitizer shows the access."}}};
  const auto found = meanings.find(failure.status);
  const auto [meaning, action] =
      found != meanings.end()
          ? found->second
          : std::pair("failed", "Run the program under compute-sanitizer, which shows where.");
  std::string what = fmt::format(
      "CUDA error {}: {}{} {}.", failure.status, kernel_text(failure.kernel),
      place_text(failure.launch).empty() ? "" : ", launched" + at(failure.launch) + ',', meaning);
  if (failure.status == 702)
    what += fmt::format(" It had run for {}.", format_time(failure.seconds));
  if (!trace::is_kernel_fault(failure.status)) return {what, action};
  if (failure.call.empty()) return {what + " The program ended without seeing the error.", action};
  const char* call = "call";
  if (failure.call.starts_with("cuMemcpy")) call = "copy";
  if (failure.call.find("Synchronize") != std::string::npos) call = "wait";
  if (failure.reported != failure.launch || failure.launch.line == 0)
    what += fmt::format(" The {}{} only reported it.", call, at(failure.reported));
  return {what, action};
}

/// "The timing that ends at run.py:20 read 1.2 ms".
std::string reading_of(const trace::Stopwatch& stopwatch) {
  const auto& sums = stopwatch.intervals;
  return fmt::format("The timing that ends{} read {}{}", at(stopwatch.end),
                     format_time(sums.measured / sums.count), sums.count > 1 ? " on average" : "");
}

Words early_timer(const trace::Stopwatch& stopwatch, const Trace& trace) {
  const auto& sums = stopwatch.intervals;
  return {
      fmt::format("{}, but the GPU was still at work. The true figure is {}, {} as long.",
                  reading_of(stopwatch), format_time(sums.until_done / sums.count),
                  format_ratio(sums.until_done / sums.measured)),
      fmt::format("Wait for the GPU before each read of the clock, with {}.",
                  trace.is_python ? "torch.cuda.synchronize(), cupy.cuda.Device().synchronize(), "
                                    "numba.cuda.synchronize() or JAX's .block_until_ready()"
                                  : "cudaDeviceSynchronize()")};
}

Words start_up(const Finding& finding, const Trace& trace) {
  const Line line = finding.first_line();
  if (const auto& stopwatch = finding.stopwatch; stopwatch && !finding.compiles_again) {
    const auto& sums = stopwatch->intervals;
    return {fmt::format("{}, but {} of that was {}. The true figure is {}.", reading_of(*stopwatch),
                        format_time(sums.start_up() / sums.count),
                        sums.compiling > sums.start_up() / 2 ? "compiling" : "start-up",
                        format_time(finding.true_time / sums.count)),
            sums.until_done - sums.measured > finding.true_time / 2
                ? "Make the same call once before the timing starts, and wait for the GPU before "
                  "each read of the clock."
                : "Make the same call once before the timing starts."};
  }
  if (finding.compiles_again) {
    return {
        fmt::format("Code was compiled {}{}, which took {}.", many(line.tally.count, "time"),
                    at(line.place), format_time(line.tally.time)),
        "Compile once: define the function outside the loop, and keep its arguments' shapes and "
        "types the same, by padding if need be.",
        gain_from(line.tally.time, trace)};
  }
  if (finding.compiling > finding.tally.time / 2) {
    return {fmt::format("Starting and ending took {}, of which {} was compiling.",
                        format_time(finding.tally.time), format_time(finding.compiling)),
            "Turn on the compiler's cache on disk, or do more in one run.",
            gain_from(finding.saving, trace)};
  }
  return {fmt::format("Starting and ending took {}{}.", format_time(finding.tally.time),
                      trace.started_cuda ? ": making the context, and loading code" : ""),
          "This is paid once in each run. Do more in one run, or leave so small a job on the CPU.",
          gain_from(finding.saving, trace)};
}

Words launches(const Finding& finding, const Trace& trace) {
  const Line line = finding.first_line();
  const bool is_graph = line.main.form == Form::graph;
  const char* const fuse = trace.is_python ? "fuse the steps, by compiling them or as a CUDA graph"
                                           : "replay the loop as a CUDA graph";
  return {
      fmt::format("The GPU stood idle for {} around {} of tiny {}, at {} each.",
                  format_time(finding.tally.time), many(finding.tally.count, "launch", "launches"),
                  is_graph ? "graphs" : "kernels", each(finding.tally)),
      fmt::format(
          "Give each launch more work: whole arrays or a larger batch, in place of a loop. Or {}.",
          is_graph ? "move the loop into the compiled function" : fuse),
      gain_from(finding.saving, trace)};
}

Words waits(const Finding& finding, const Trace& trace) {
  const bool fetches = finding.first_line().main.form == Form::download;
  const char* const keep = trace.is_python
                               ? "Keep the values on the GPU, and fetch them once, after the loop. "
                                 "Each .item(), float(), print or 'if' on one waits."
                               : "Keep the values on the GPU, and copy them once, after the loop, "
                                 "or only every so often.";
  return {fmt::format("The program stopped {} to wait for {}, at {} a round trip, and {} in all.",
                      many(finding.tally.count, "time"), fetches ? "a small result" : "the GPU",
                      each(finding.tally), format_time(finding.tally.time)),
          fetches ? keep : "Wait once, after the loop: the GPU keeps launches in order by itself.",
          gain_from(finding.saving, trace)};
}

Words copies(const Finding& finding, const Trace& trace) {
  const trace::Tally& all = finding.tally;
  const double size = all.bytes / std::max(all.count, 1.0);
  const double rate = all.bytes / std::max(all.copying, all.time);
  Words words{fmt::format("{} moved {} in {}", many(all.count, "copy", "copies"),
                          format_bytes(all.bytes), format_time(all.time)),
              "Copy once, and keep the data on the GPU between steps.",
              gain_from(finding.saving, trace)};
  if (size < large_copy) {
    words.what += fmt::format(": {} each, too little to be worth the {} that a copy took.",
                              format_bytes(size), each(all));
    words.action = "Gather the data, and copy them in one piece before the loop.";
    return words;
  }
  words.what += fmt::format(". They ran at {}/s", format_bytes(rate));
  const trace::Gpu gpu = trace.gpu.value_or(trace::Gpu{});
  const double link = link_rate({gpu.link_generation, gpu.link_lanes});
  if (link > 0)
    words.what += fmt::format(", and this link (PCIe {} x{}) does about {}/s", gpu.link_generation,
                              gpu.link_lanes, format_bytes(std::max(link, rate)));
  words.what += '.';
  if (all.pageable_bytes > all.bytes / 4)
    words.action +=
        fmt::format(" What must move goes faster from pinned memory ({}).",
                    trace.is_python ? "pin_memory, or cupyx.empty_pinned" : "cudaMallocHost");
  return words;
}

Words allocations(const Finding& finding, const Trace& trace) {
  return {fmt::format("{} to allocate or free memory took {}, at {} each.",
                      many(finding.tally.count, "call"), format_time(finding.tally.time),
                      each(finding.tally)),
          trace.is_python
              ? "Allocate before the loop, and reuse the arrays. Do not empty the "
                "library's cache of memory."
              : "Allocate before the loop, and reuse the buffers; or use cudaMallocAsync.",
          gain_from(finding.saving, trace)};
}

Words small_grid(const Finding& finding, const Trace& trace) {
  const trace::Share main = finding.first_line().main;
  const std::size_t all = trace.gpu.value_or(trace::Gpu{}).multiprocessors;
  const bool has_few_blocks = 2 * main.tally.blocks < all;
  return {fmt::format("Kernels that use a small part of the GPU took {}: {} {}, with {} of {}.",
                      format_time(finding.tally.time), kernel_text(main.name),
                      has_few_blocks
                          ? fmt::format("used {} of {} multiprocessors", main.tally.blocks, all)
                          : fmt::format("used {} of each warp's 32 threads", main.tally.threads),
                      many(main.tally.blocks, "block"), many(main.tally.threads, "thread")),
          fmt::format(
              "Spread the work over at least {} blocks of 128 threads or more: a thread for each "
              "element, or many problems in one call.",
              all),
          gain_from(finding.saving, trace)};
}

Words host(const Finding& finding, const Trace& trace) {
  const Line line = finding.first_line();
  if (line.main.form == Form::waiting) {
    const bool has_workers = trace.elsewhere.is_known() && trace.elsewhere != line.place;
    return {
        fmt::format("The GPU stood idle for {}. For {} of that, the program waited{}{}.",
                    format_time(finding.tally.time), format_time(line.tally.time), at(line.place),
                    has_workers ? ", while its other processes worked" + at(trace.elsewhere) : ""),
        has_workers
            ? "Have the next data ready while the GPU runs: with more workers, or less work for "
              "each item."
            : "Find what that line waits for, such as a file or a lock, and start it earlier.",
        gain_from(finding.saving, trace)};
  }
  return {
      fmt::format("The GPU stood idle for {} while the program's own code ran{}.",
                  format_time(finding.tally.time),
                  place_text(line.place).empty()
                      ? ""
                      : fmt::format(", {} of it{}", format_time(line.tally.time), at(line.place))),
      "Do that work on the GPU, or once beforehand, or in other processes while the GPU runs.",
      gain_from(finding.saving, trace)};
}

Words any_words(const Finding& finding, const Trace& trace) {
  switch (finding.kind) {
    case Kind::no_gpu_work: return no_gpu_work(finding, trace);
    case Kind::cuda_error: return cuda_error(trace.failure.value_or(trace::Failure{}));
    case Kind::early_timer:
      return early_timer(finding.stopwatch.value_or(trace::Stopwatch{}), trace);
    case Kind::start_up: return start_up(finding, trace);
    case Kind::launches: return launches(finding, trace);
    case Kind::waits: return waits(finding, trace);
    case Kind::copies: return copies(finding, trace);
    case Kind::allocations: return allocations(finding, trace);
    case Kind::small_grid: return small_grid(finding, trace);
    case Kind::host: return host(finding, trace);
    default: break;
  }
  const Line line = finding.first_line();
  return {fmt::format("Kernels kept the GPU busy for {}; {}{} took the most, {}.",
                      format_time(finding.tally.time), kernel_text(line.main.name), at(line.place),
                      format_time(line.main.tally.time))};
}

}  // namespace

bool has_failed(const Trace& trace) {
  const int signal = trace.exit_status - 128;
  return trace.exit_status != 0 && trace.ending != trace::Ending::stopped && signal != SIGINT &&
         signal != SIGTERM;
}

std::string place_text(const trace::Place& place) {
  constexpr std::size_t longest = 60;
  if (place.line == 0) return place.code.empty() ? "" : shortened(place.code, longest_name) + "()";
  const std::string name = place.file.substr(place.file.rfind('/') + 1);
  return fmt::format("{}:{}", place.file.size() > longest ? shortened(name, longest) : place.file,
                     place.line);
}

Words words_for(const Finding& finding, const Trace& trace) {
  const Words words = any_words(finding, trace);
  return finding.needs_action ? words : Words{words.what};
}

std::string trouble_with(const Trace& trace, const Diagnosis& diagnosis) {
  using enum trace::Problem;
  if (trace.problems.contains(other_profiler))
    return "nothing was traced, as another profiler is attached; run the program without it";
  if (trace.problems.contains(no_cupti))
    return "nothing was traced, as CUPTI was not found; pip install nvidia-cuda-cupti (-cu12 for "
           "CUDA 12), or "
           "set GPUBENCH_CUPTI to a libcupti.so";
  if (trace.problems.contains(cupti_failed))
    return "nothing was traced, as CUPTI did not start; it may be older than this GPU, or another "
           "profiler is attached";
  if (diagnosis.findings.empty() || diagnosis.unseen_time > 0.05 * trace.wall_time)
    return fmt::format(
        "CUPTI gave no times for {}: another profiler took it over, or the program was killed",
        diagnosis.findings.empty() ? "the kernels"
                                   : "the last " + format_time(diagnosis.unseen_time));
  if (trace.problems.contains(later_profiler))
    return "another profiler, in the program, got nothing of the GPU, as only one can use CUPTI";
  if (trace.problems.contains(no_python_lines)) return "this Python's lines cannot be read";
  const Finding& first = diagnosis.findings.front();
  const bool is_own_code = first.kind == Kind::host || first.kind == Kind::no_gpu_work;
  if (is_own_code && !has_failed(trace) && first.tally.time > least_to_explain &&
      !first.first_line().place.is_known())
    return "lines need Python 3.10 or later without -I, or a binary that is built with -g, is "
           "linked dynamically, and works in its main thread";
  return "";
}

}  // namespace gpubench::why
