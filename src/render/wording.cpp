// The words for each kind of finding.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "src/io/numbers.hpp"
#include "src/render/words.hpp"

namespace gpubench {
namespace {

std::string time_text(Seconds time) { return format_time(time.count()); }

class Wording {
 public:
  Wording(const Series& series, const Results& results) : series_(&series), results_(&results) {}

  Line operator()(const finding::GpuAgainstCpu& one) const {
    const std::string text = "the GPU " + outcome_text(one.outcome, *series_, "");
    if (one.data == Data::resident) return {"Data already on the GPU", text + '.'};
    if (one.transfer == Transfer::overlap) return {pinned, text + ", if copies overlap the work."};
    if (one.transfer == Transfer::mapped) return {pinned, text + ", if it is mapped."};
    if (one.transfer == Transfer::pinned) return {pinned, text + '.'};
    if (races_functions(*series_)) return {ordinary, text + ", with the copies."};
    if (one.transfer == Transfer::pageable) return {ordinary, text + ", with a plain cudaMemcpy."};
    const char* const staged = one.outcome.last_speedup.median < 1
                                   ? ", even with staged copies."
                                   : ", with staged copies (gpubench/staged_copy.hpp).";
    const auto& plain = one.with_plain_copies;
    if (!plain) return {ordinary, text + staged};
    const std::string wins = "it wins" + where_text(*plain, Lead::ahead, *series_) + "; ";
    return {ordinary,
            fmt::format("{}{} With a plain cudaMemcpy, {}{}.", text, staged,
                        plain->has(Lead::ahead) ? wins : "", last_speedup_text(*plain, *series_))};
  }

  Line operator()(const finding::TwoVariants& one) const {
    return {
        "On " + side(one.baseline.target),
        fmt::format("{} {}.", name_in_text(one.challenger, *results_),
                    outcome_text(one.outcome, *series_, name_in_text(one.baseline, *results_)))};
  }

  Line operator()(const finding::FastestVariants& one) const {
    const auto edge = [&](std::size_t at) {
      return positions_in(*series_).contains(at) ? name(at) : rough_text(at, *series_);
    };
    const auto parts = names_of(one.choices, [&](const auto& choice) {
      const auto& [variants, from, to] = choice;
      return listed(variants) + (from == to ? at(to) : " from " + edge(from) + " to " + edge(to));
    });
    return {"Fastest on " + side(one.target), listed(parts, "and") + '.'};
  }

  Line operator()(const finding::OnlyVariant& one) const {
    return {"One side only", fmt::format("nothing was raced against {}.", one.variant)};
  }

  /// The counts where they first rise above one, and at the largest size.
  Line operator()(const finding::Threads& one) const {
    const auto first =
        std::ranges::find_if(one.counts, [](auto count) { return count.threads > 1; });
    if (first == one.counts.end()) return {"On the CPU", "more threads than one do not help."};
    const auto [largest, most] = one.counts.back();
    std::vector<std::string> parts;
    if (first != one.counts.begin()) {
      const std::size_t last = (first - 1)->size;
      parts.push_back("one thread" + (last == 1 ? at(last) : " up to " + name(last)));
    }
    const bool changes = first->threads != most;
    if (changes) parts.push_back(counted(first->threads, "thread") + at(first->size));
    parts.push_back(
        (most == 1 ? "one thread" : counted(most, "thread")) +
        (changes || first->size == largest ? at(largest) : " from " + name(first->size)));
    const std::string gain = fmt::format(" ({} faster than one)", format_ratio(one.speedup));
    return {"On the CPU", listed(parts, "and") + (one.speedup > worth_a_port ? gain : "") + '.'};
  }

  Line operator()(const finding::LaunchLatency& one) const {
    return {why("small"),
            fmt::format("a call takes {}, mostly to launch and wait; up to {}, the CPU needs less.",
                        time_text(one.call_time), name(one.cpu_is_faster_to))};
  }

  Line operator()(const finding::CostlyCopies& one) const {
    return {why("large"), fmt::format("{}{} copies take {}, and the CPU's whole job {}.",
                                      opening(one.size), name_of(one.transfer),
                                      time_text(one.copies_time), time_text(one.cpu_time))};
  }

  Line operator()(const finding::Limits& one) const {
    const auto ours =
        binding_text(one.challenger_limit, one.challenger.target, *series_, *results_);
    const auto theirs = binding_text(one.baseline_limit, one.baseline.target, *series_, *results_);
    const std::string both =
        fmt::format("{} is {}; {} is {}.", name_in_text(one.challenger, *results_), ours,
                    name_in_text(one.baseline, *results_), theirs);
    return {why("large"),
            opening(one.size) + (ours == theirs ? "each side is " + ours + '.' : both)};
  }

  Line operator()(const finding::CpuLibrary& one) const {
    const auto shares = names_of(one.shares, [&](const auto& entry) {
      return fmt::format("{:.0f}%{}", 100 * entry.share, at(entry.size));
    });
    const bool could_gain = std::ranges::any_of(
        one.shares, [](const auto& entry) { return entry.share * worth_a_port < 1; });
    return {
        "CPU library",
        fmt::format("{} reaches {}, of this CPU's peak {}.{}", one.library, listed(shares, "and"),
                    bound_text(one.limit, Target::cpu, series_->id.series.dtype, {}),
                    one.is_replaceable && could_gain ? " --blas=FILE tries another." : "")};
  }

  Line operator()(const finding::RecordedCpu& one) const {
    return {"On that GPU's own CPU",
            fmt::format("{}{}: {} than this CPU, and {} than that GPU with its best copies.",
                        time_text(one.time), at(one.size), faster_or_slower(one.speedup_over_cpu),
                        faster_or_slower(one.speedup_over_gpu))};
  }

  Line operator()(const finding::KeepData& one) const {
    return {
        "Keep the data on the GPU",
        fmt::format("{}{} would repay {} copies.", opening(one.size), counted(one.calls, "call"),
                    one.transfer == Transfer::pageable ? "plain" : name_of(one.transfer))};
  }

  Line operator()(const finding::OtherAlgorithm& one) const {
    return {"Change the algorithm",
            fmt::format("{} gets the same result {}{}.", one.other_workload, one.how,
                        one.speedup ? ", " + faster_or_slower(*one.speedup) + at(one.size) : "")};
  }

  Line operator()(const finding::BatchCalls& one) const {
    std::string text = fmt::format("most of the GPU's time goes to {} launches.", one.count);
    if (one.count == 1) text = "a call is too short to repay its launch.";
    if (!one.faster_variant.empty()) {
      text = fmt::format("{} is {} than {} with its {} launches.", one.faster_variant,
                         faster_or_slower(one.speedup), one.variant, one.count);
    }
    return {"Batch the calls", opening(one.size) + text};
  }

  Line operator()(const finding::WeakF64& one) const {
    return {"Use f32 if it is precise enough",
            fmt::format("this GPU does f64 {:.0f} times more slowly.", one.times_slower)};
  }

  Line operator()(const finding::Traced& one) const {
    const GpuTrace& trace = one.trace;
    std::vector parts{fmt::format("{} launch{}", trace.launches, trace.launches == 1 ? "" : "es"),
                      counted(trace.waits, "wait")};
    if (trace.kernels > trace.launches) parts[0] += " of " + counted(trace.kernels, "kernel");
    if (trace.copies > 0) {
      parts.push_back(
          fmt::format("{} {}cop{} ({})", trace.copies, one.copies_itself ? "" : "hidden ",
                      trace.copies == 1 ? "y" : "ies", format_bytes(trace.copied_bytes)));
    }
    // The traced call is another than those timed, and may be the slower.
    return {fmt::format("What {} does", one.variant),
            fmt::format("{}{}; the GPU is busy for {} of the call's {}.", opening(one.size),
                        listed(parts, "and"),
                        trace.busy < one.call_time.count() ? format_time(trace.busy) : "all",
                        time_text(one.call_time))};
  }

  Line operator()(const finding::NotTraced& one) const {
    return {"Not checked",
            fmt::format("whether {} ran on the GPU at all: {}.", listed(one.variants), one.reason)};
  }

  Line operator()(const finding::GrowingLaunches& one) const {
    const std::string smaller = fmt::format(" and {}{}", one.smaller_count, at(one.smaller_size));
    return {"Launches grow with the size",
            fmt::format(
                "{} runs {} kernels{}{}, so more data will not help. Find a call that does "
                "the whole job at once{}.",
                one.variant, one.count, at(one.size), one.smaller_size < one.size ? smaller : "",
                one.site.line > 0 ? ", in place of the call" + sites_text({one.site}) : "")};
  }

  Line operator()(const finding::AtFault& one) const { return words_for(one); }
  Line operator()(const finding::MeasuredFix& one) const { return words_for(one, *series_); }
  Line operator()(const finding::NextStep& one) const { return words_for(one, *series_); }

  Line operator()(const finding::OwnCrossover& one) const {
    std::vector<std::string> parts;
    if (one.resident)
      parts.push_back("with the data on the GPU, it " + outcome_text(*one.resident, *series_, ""));
    if (one.with_copies) {
      parts.push_back((parts.empty() ? "with" : "With") + std::string(" the copies, it ") +
                      outcome_text(*one.with_copies, *series_, ""));
    }
    return {one.variant + " against the CPU", fmt::format("{}.", fmt::join(parts, ". "))};
  }

  Line operator()(const finding::Tf32& one) const {
    return {"Precision",
            fmt::format("{} has only the precision of TF32, 3 digits to f32's 7; for all 7, {}.",
                        one.variant, one.fix)};
  }

  Line operator()(const finding::FastestWithCopies& one) const {
    return {"Fastest with the copies", one.variant + at(one.size) + '.'};
  }

  Line operator()(const finding::SlowFirstCall& one) const {
    const std::string more =
        fmt::format(" (and was slow at {})", counted(one.more_sizes, "more size"));
    return {"First call",
            fmt::format("{} took {}{}{}, perhaps to compile or load; not counted.", one.variant,
                        time_text(one.time), at(one.size), one.more_sizes > 0 ? more : "")};
  }

  Line operator()(const finding::TunedCode& one) const {
    const auto parts = names_of(one.gains, [&](const auto& gain) {
      return fmt::format("{} {}{}", faster_or_slower(gain.speedup),
                         gain.has_copies ? "with the copies" : "on " + side(gain.target),
                         at(gain.size));
    });
    return {"Tuned code",
            fmt::format("gpubench's own {} is {}.", one.built_in, listed(parts, "and"))};
  }

  Line operator()(const finding::NotTimed& one) const {
    const std::string more =
        counted(one.more_sizes, series_->id.along.empty() ? "more size" : "more value");
    return {one.has_failed ? "FAILED" : "Skipped",
            fmt::format("{}{}{}: {}.{}", one.variant,
                        one.transfer ? " with " + name_of(*one.transfer) : "", at(one.size),
                        one.reason, one.more_sizes > 0 ? " Also at " + more + '.' : "")};
  }

  Line operator()(const finding::NotVerified& one) const {
    return {"Not verified", fmt::format("{}: {}.", listed(one.variants, "and"), one.reason)};
  }

  Line operator()(const finding::SizeIgnored& /*one*/) const {
    return {"No crossover",
            "make ignores its size, so every size had the same job. Let its argument set how large "
            "the inputs are."};
  }

  Line operator()(const finding::NoGpu& one) const { return {"No GPU", one.reason + '.'}; }

  Line operator()(const finding::Note& one) const {
    const std::array<std::string, 4> texts{
        fmt::format("The CPU here is the {} variant alone.", one.variant),
        "The GPU's figures are for generated data, not for yours.",
        "Some of the GPU's figures are interpolated between recorded sizes.",
        fmt::format("The recording has no GPU figures for {}.", label_of(series_->id))};
    return {"Note", texts.at(static_cast<std::size_t>(one.topic))};
  }

  Line operator()(const finding::Disturbed& one) const {
    return {"Warning",
            fmt::format("Other work disturbed {} of these {} measurements, which may skew them.",
                        one.count, one.measurements)};
  }

  Line operator()(const finding::Doubt& one) const { return {"Warning", one.message + '.'}; }

 private:
  static constexpr const char* ordinary = "Data in ordinary memory";
  static constexpr const char* pinned = "Data in pinned memory";

  static std::string side(Target target) { return target == Target::cpu ? "the CPU" : "the GPU"; }

  [[nodiscard]] std::string name(std::size_t position) const {
    return position_text(position, *series_);
  }
  [[nodiscard]] std::string at(std::size_t position) const { return at_text(position, *series_); }
  [[nodiscard]] std::string opening(std::size_t position) const {
    return series_->is_sizeless ? "" : at(position).substr(1) + ", ";
  }
  [[nodiscard]] std::string why(const std::string& when) const {
    return positions_in(*series_).size() > 1 ? "Why, when " + when : "Why";
  }

  const Series* series_;
  const Results* results_;
};

}  // namespace

Line line_for(const Finding& finding, const Series& series, const Results& results) {
  Line line;
  finding.visit([&](const auto& one) { line = Wording(series, results)(one); });
  return line;
}

std::string indented(const std::string& code, std::size_t spaces) {
  std::string text;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);)
    text += (line.empty() ? "" : std::string(spaces, ' ') + printable(line)) + '\n';
  return text;
}

std::string text_of(const Answer& answer, const Results& results) {
  std::string text = paragraph(headline_of(answer, results));
  for (const Finding& one : answer.findings) {
    const Line line = line_for(one, answer.series, results);
    text += paragraph(text_of(line), 2) + indented(line.code, 6);
  }
  return text;
}

}  // namespace gpubench
