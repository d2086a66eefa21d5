#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "src/io/numbers.hpp"
#include "src/io/pattern.hpp"
#include "src/io/sorting.hpp"
#include "src/io/strings.hpp"
#include "src/render/why.hpp"

namespace gpubench::why {
namespace {

using trace::Trace;

constexpr std::ptrdiff_t most_lines = 15;
constexpr std::size_t lines_in_detail = 5;
constexpr std::size_t longest_code = 88;

std::vector<std::string> command_of(const Trace& trace) {
  std::vector<std::string> words(1);
  for (const char letter : trace.command) {
    if (letter == '\0') {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::string opening(const Trace& trace) {
  std::string ending;
  if (trace.exit_status != 0)
    ending = fmt::format(", and exited with status {}", trace.exit_status);
  if (trace.ending == trace::Ending::stopped) ending = ", until --seconds stopped it";
  if (trace.ending == trace::Ending::signalled)  // NOLINTNEXTLINE(concurrency-mt-unsafe)
    ending = fmt::format(", until a signal ended it ({})", strsignal(trace.exit_status - 128));
  if (trace.ending == trace::Ending::signalled && trace.exit_status == 128 + SIGINT)
    ending = ", until Ctrl-C";
  std::string text = fmt::format("The program ran for {}{}.", format_time(trace.wall_time), ending);
  if (trace.launches == 0) return text;
  text += fmt::format(" The {} worked for {}", trace.gpu ? trace.gpu->name : "GPU",
                      format_time(trace.gpu_time));
  if (trace.gpu_processes > 1) text += fmt::format(", across {} processes", trace.gpu_processes);
  return text + '.';
}

/// The causes, which add up to the run.
std::string breakdown(const Trace& trace, const Diagnosis& diagnosis) {
  std::vector<std::pair<double, std::string>> parts{{diagnosis.import_time, "imports"},
                                                    {diagnosis.tracing_time, "tracing"},
                                                    {diagnosis.unseen_time, "unseen"}};
  for (const Finding& one : diagnosis.findings)
    parts.emplace_back(one.tally.time,
                       name_of(one.kind == Kind::no_gpu_work ? Kind::host : one.kind));
  sort_stably(parts, std::greater());
  std::vector<std::string> shown;
  double rest = 0;
  for (const auto& [time, name] : parts) {
    if (time >= 0.01 * trace.wall_time) {
      shown.push_back(fmt::format("{} {}", name, format_time(time)));
    } else {
      rest += time;
    }
  }
  if (rest >= 0.002 * trace.wall_time) shown.push_back("the rest " + format_time(rest));
  return fmt::format("Time: {}.", fmt::join(shown, ", "));
}

std::string quoted(const trace::Place& place) {
  std::string where = place_text(place);
  if (place.line == 0)
    return where.empty() ? "" : "In " + where + "; build with -g to see the line";
  if (place.code.empty()) return where;
  return where + ": " +
         shortened(place.code, std::max<std::size_t>(longest_code - where.size(), 45));
}

/// Wrapped, but never between a number and its unit.
std::string prose(const std::string& text, std::size_t indent = 0) {
  static const Pattern digit_and_unit(R"(^[0-9] ([num]?s|[kMGT]?B)\b)", "a unit");
  std::string lines = printable(text);
  for (std::size_t k = 1; k < lines.size(); ++k) {
    if (lines[k] == ' ' && digit_and_unit.is_in(lines.substr(k - 1, 5))) lines[k] = '\t';
  }
  lines = wrapped(lines, indent);
  std::ranges::replace(lines, '\t', ' ');
  return lines;
}

struct Block {
  std::string what;
  std::vector<std::string> lines{};
  std::vector<std::string> advice{};
};

Block block_for(const Finding& finding, const Trace& trace, Detail detail) {
  const Words words = words_for(finding, trace);
  Block block{words.what};
  if (detail == Detail::full && finding.tally.time > 0) {
    for (const Line& line : finding.lines) {
      if (block.lines.size() == lines_in_detail || line.tally.time < 0.02 * finding.tally.time)
        continue;
      const std::string code = quoted(line.place);
      block.lines.push_back(format_time(line.tally.time) + "  " +
                            (code.empty() ? "at no known line" : code));
    }
  } else if (const std::string code = quoted(finding.first_line().place);
             finding.needs_action && !code.empty()) {
    block.lines.push_back(code);
  }
  if (!words.action.empty()) block.advice.push_back("What to do: " + words.action);
  if (!words.gain.empty()) block.advice.push_back("The most to gain: " + words.gain);
  return block;
}

std::vector<Block> blocks_for(const Trace& trace, const Diagnosis& diagnosis, Detail detail) {
  std::vector<Block> blocks;
  for (const Finding& one : diagnosis.findings) {
    if (one.needs_action || blocks.empty() ||
        (detail == Detail::full && one.tally.time >= 0.01 * trace.wall_time))
      blocks.push_back(block_for(one, trace, detail));
  }
  if (!blocks.empty() && !diagnosis.findings.front().needs_action)
    blocks.front().what.insert(
        0, has_failed(trace) ? "The program failed, but not on the GPU. " : "Nothing is wrong. ");
  return blocks;
}

double whole_nanoseconds(double seconds) { return std::round(nanoseconds(seconds)); }

Json or_null(const auto& value) { return value == decltype(value){} ? Json() : Json(value); }

Json finding_json(const Finding& finding, const Trace& trace) {
  const Line line = finding.first_line();
  const Words words = words_for(finding, trace);
  const bool names_kernel = finding.kind == Kind::cuda_error || finding.kind == Kind::launches ||
                            finding.kind == Kind::small_grid || finding.kind == Kind::kernels;
  const bool is_counted = finding.kind != Kind::host && finding.kind != Kind::no_gpu_work &&
                          finding.kind != Kind::start_up;
  const bool takes_time = finding.kind != Kind::cuda_error && finding.kind != Kind::early_timer;
  Json entry{
      {"kind", name_of(finding.kind)},
      {"time", takes_time ? Json(whole_nanoseconds(finding.tally.time)) : Json()},
      {"count", is_counted ? or_null(static_cast<std::size_t>(finding.tally.count)) : Json()},
      {"file", or_null(line.place.file)},
      {"line", or_null(line.place.line)},
      {"kernel", names_kernel ? or_null(line.main.name) : Json()},
      {"text", words.what},
      {"advice", or_null(words.action)},
      {"most_saved", words.gain.empty() ? Json() : Json(whole_nanoseconds(finding.saving))},
      {"timing", nullptr}};
  if (const auto& stopwatch = finding.stopwatch) {
    entry["timing"] = {{"file", or_null(stopwatch->end.file)},
                       {"line", or_null(stopwatch->end.line)},
                       {"count", stopwatch->intervals.count},
                       {"measured_time", whole_nanoseconds(stopwatch->intervals.measured)},
                       {"true_time", whole_nanoseconds(finding.true_time)}};
  }
  return entry;
}

}  // namespace

std::string console_text(const Trace& trace, const Diagnosis& diagnosis, Detail detail) {
  std::string text = prose("gpubench why: " + opening(trace)) + prose(breakdown(trace, diagnosis));
  const std::string trouble = trouble_with(trace, diagnosis);
  const std::string last = trouble.empty() ? "" : prose("Note: " + trouble + '.');
  std::ptrdiff_t room = most_lines - std::ranges::count(text + last, '\n');
  for (const Block& block : blocks_for(trace, diagnosis, detail)) {
    std::vector<std::string> parts{'\n' + prose(block.what)};
    for (const std::string& line : block.lines) parts.push_back("    " + printable(line) + '\n');
    for (const std::string& line : block.advice) parts.push_back(prose(line, 2));
    for (const std::string& part : parts) {
      room -= std::ranges::count(part, '\n');
      if (room >= 0 || detail == Detail::full) text += part;
    }
  }
  return text + last;
}

std::string markdown(const Trace& trace, const Diagnosis& diagnosis, Detail detail) {
  std::string text = fmt::format(
      "### gpubench why: {}\n\n{} {}\n",
      markdown_text(shortened(fmt::format("{}", fmt::join(command_of(trace), " ")), longest_code)),
      markdown_text(opening(trace)), markdown_text(breakdown(trace, diagnosis)));
  std::vector<Block> blocks = blocks_for(trace, diagnosis, detail);
  if (detail == Detail::brief && blocks.size() > 2) blocks.resize(2);
  for (Block& block : blocks) {
    block.lines.insert(block.lines.end(), block.advice.begin(), block.advice.end());
    text += "\n**" + markdown_text(block.what) + "**" +
            (block.lines.empty() ? "\n" : markdown_list(block.lines));
  }
  const std::string trouble = trouble_with(trace, diagnosis);
  return trouble.empty() ? text : text + '\n' + markdown_text("Note: " + trouble + '.') + '\n';
}

Json json(const Trace& trace, const Diagnosis& diagnosis) {
  Json findings = Json::array();
  for (const Finding& one : diagnosis.findings) findings.push_back(finding_json(one, trace));
  return {
      {"why",
       {{"command", command_of(trace)},
        {"exit_status", trace.exit_status},
        {"time_unit", "ns"},
        {"wall_time", whole_nanoseconds(trace.wall_time)},
        {"gpu_time", diagnosis.findings.empty() ? Json() : Json(whole_nanoseconds(trace.gpu_time))},
        {"import_time", whole_nanoseconds(diagnosis.import_time)},
        {"tracing_time", whole_nanoseconds(diagnosis.tracing_time)},
        {"unseen_time", whole_nanoseconds(diagnosis.unseen_time)},
        {"gpu", trace.gpu ? Json(trace.gpu->name) : Json()},
        {"note", or_null(trouble_with(trace, diagnosis))},
        {"findings", findings}}}};
}

}  // namespace gpubench::why
