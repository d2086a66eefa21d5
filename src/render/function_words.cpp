// The words for what a race found on a user's own lines, and for the fixes that it tried.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/findings/prediction.hpp"
#include "src/io/numbers.hpp"
#include "src/render/why.hpp"
#include "src/render/words.hpp"

namespace gpubench {
namespace {

constexpr std::size_t longest_quote = 60;

std::string kernel_of(const CallSite& site) {
  return site.kernel.empty() ? "a kernel" : "kernel " + shortened(site.kernel, longest_quote);
}

Line too_few_threads(const finding::AtFault& one, const std::string& where) {
  const CallSite site = first_site(one.cause);
  const std::string share =
      std::cmp_less(2 * site.blocks, one.multiprocessors)
          ? fmt::format("on {} of the GPU's {} multiprocessors", site.blocks, one.multiprocessors)
          : "where a warp has 32";
  return {"Too few threads",
          fmt::format("{} runs {}{} in {} of {}, {}. Spread the work over many blocks of 128 "
                      "threads or more.",
                      one.variant, kernel_of(site), where, counted(site.blocks, "block"),
                      counted(site.threads, "thread"), share)};
}

}  // namespace

std::string sites_text(const std::vector<CallSite>& sites) {
  std::vector<std::string> places;
  for (const CallSite& site : sites) {
    if (site.line == 0) continue;
    const bool quotes = places.empty() && !site.code.empty();
    places.push_back(why::place_text({site.file, site.line}) +
                     (quotes ? " (" + shortened(site.code, longest_quote) + ')' : ""));
  }
  return places.empty() ? "" : " at " + listed(places, "and");
}

Line words_for(const finding::AtFault& one) {
  const CallCause& cause = one.cause;
  const std::string where = sites_text(cause.sites);
  const auto line = [&](const char* label, const std::string& what, const char* action) {
    return Line{label, fmt::format("{} {}{}. {}", one.variant, what, where, action)};
  };
  const std::string times = cause.count == 1 ? "once" : counted(cause.count, "time");
  switch (cause.kind) {
    case why::Kind::launches:
      return line("Launch less", "leaves the GPU idle between tiny kernels",
                  "Fuse the steps, or give each call more data.");
    case why::Kind::waits:
      return line("Wait less", "waits for the GPU " + times,
                  "Reading a value on the host waits, as does a result whose length depends on the "
                  "data.");
    case why::Kind::copies:
      return line(
          "Copy less",
          fmt::format("copies to or from the host {} ({})", times, format_bytes(cause.bytes)),
          "Keep the data on the GPU between steps.");
    case why::Kind::allocations:
      return line("Allocate less", "has the driver allocate or free " + times, "Reuse the arrays.");
    case why::Kind::small_grid: return too_few_threads(one, sites_text({first_site(cause)}));
    default:
      return line("Work on the CPU", "leaves the GPU idle while its own code runs",
                  "Move that work to the GPU, or out of the function.");
  }
}

Line words_for(const finding::MeasuredFix& one, const Series& series) {
  constexpr std::array labels{"Use a CUDA graph", "Stage the copies", "Use float32", "Compile it"};
  std::string text = fmt::format(
      "{} is then {}{} ({} to {}, with the {}).", one.variant, faster_or_slower(one.speedup),
      at_text(one.size, series), format_time(one.time_before.count()),
      format_time(one.time.count()), is_timed_with_copies(one.fix) ? "copies" : "data on the GPU");
  if (one.error)
    text += fmt::format(" Its values are off by up to {:.1e} of the largest.", *one.error);
  if (one.compile_time && one.calls_to_repay) {
    text +=
        fmt::format(" Compiling took {}, which {} would repay.",
                    format_time(one.compile_time->count()), counted(*one.calls_to_repay, "call"));
  }
  const char* const rival = one.fix == Fix::float32 ? "the CPU in float64" : "the CPU";
  return {labels.at(static_cast<std::size_t>(one.fix)),
          fmt::format("{} It {}.", text, outcome_text(one.outcome, series, rival)), one.code};
}

Line words_for(const finding::NextStep& one, const Series& series) {
  const DType dtype = series.id.series.dtype;
  const bool needs_type = dtype == DType::f64 || is_half_type(dtype);
  return {"Next",
          fmt::format("run this again on a machine with a GPU. To see first whether one could "
                      "win{}, name a card, and for an estimate add --flops:",
                      at_text(one.size, series)),
          predict_command(one.input_bytes, one.output_bytes,
                          fmt::format("--cpu-time={:.3g}s", one.cpu_time.count()),
                          needs_type ? std::optional(dtype) : std::nullopt)};
}

}  // namespace gpubench
