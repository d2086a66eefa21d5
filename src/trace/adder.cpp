#include "src/trace/adder.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "src/io/sorting.hpp"
#include "src/io/strings.hpp"

namespace gpubench::trace {
namespace {

constexpr double cost_of_tracing_a_call = 2e-6;
constexpr double rare = 0.01;

enum class Part : std::uint8_t { waits, computes, launches };

struct Process {
  Nanoseconds start;
  Nanoseconds end;
  Ledger ledger;
  Part part{};
  Nanoseconds share = 0;  ///< of the run
};

Part part_of(const Process& one) {
  if (one.ledger.launches > 0) return Part::launches;
  double computing = 0;
  double waiting = 0;
  for (const auto& [account, tally] : one.ledger.accounts) {
    if (account.cause == Cause::host)
      (account.form == Form::waiting || account.site == 0 ? waiting : computing) += tally.time;
  }
  return computing > waiting ? Part::computes : Part::waits;
}

/// Those that play the greatest part share each moment equally. If all wait, the oldest has it.
/// Returns the time in which no traced process ran.
Nanoseconds share_out(std::vector<Process>& processes, Nanoseconds start, Nanoseconds end) {
  for (Process& one : processes) one.part = part_of(one);
  sort_stably(processes, std::less(), &Process::start);
  std::set<Nanoseconds> moments{end};
  for (const Process& one : processes) moments.insert({one.start, one.end});
  Nanoseconds left = end - start;
  for (const Nanoseconds until : moments) {
    std::vector<Process*> alive;
    for (Process& one : processes) {
      if (one.start <= start && one.end >= until) alive.push_back(&one);
    }
    const Part most = alive.empty() ? Part{} : std::ranges::max(alive, {}, &Process::part)->part;
    std::erase_if(alive, [&](const Process* one) { return one->part < most; });
    if (most == Part::waits && !alive.empty()) alive.resize(1);
    for (Process* one : alive) {
      one->share += (until - start) / std::ssize(alive);
      left -= (until - start) / std::ssize(alive);
    }
    start = until;
  }
  return left;
}

/// The costliest line of the processes that launch nothing.
Place place_elsewhere(const std::vector<Process>& processes, const auto& place) {
  std::map<Place, double> times{{Place{}, 0}};
  for (const Process& one : processes) {
    if (one.part == Part::launches) continue;
    for (const auto& [account, tally] : one.ledger.accounts) {
      if (account.cause == Cause::host && account.form == Form::plain && account.site != 0)
        times[place(account.site)] += tally.time;
    }
  }
  return std::ranges::max_element(times, {}, [](const auto& one) { return one.second; })->first;
}

bool is_per_call(Cause cause) {
  return cause == Cause::launches || cause == Cause::waits || cause == Cause::copies ||
         cause == Cause::allocations;
}

/// Short gaps that were spent on lines which never call CUDA are the program's own.
void return_gaps_to_host(std::vector<Share>& shares, std::map<Place, double> sampled) {
  double all = 0;
  double own = 0;
  double between = 0;
  double gaps = 0;
  for (const auto& [place, time] : sampled) all += time;
  for (const Share& share : shares) {
    if (is_per_call(share.cause) && share.place.line > 0) sampled.erase(share.place);
  }
  for (const auto& [place, time] : sampled) own += time;
  if (own == 0) return;
  for (Share& share : shares) {
    between += share.tally.between;
    gaps += share.tally.between > 0 ? share.tally.count : 0;
    share.tally.time -= share.tally.between * own / all;
  }
  for (const auto& [place, time] : sampled)
    shares.push_back({Cause::host,
                      Form::plain,
                      place,
                      "",
                      {.time = between * time / all, .count = gaps * time / all}});
}

/// A tiny kernel seems long whenever another process takes its turn on the GPU meanwhile.
void discount_interrupted_kernels(std::vector<Share>& shares) {
  std::map<std::pair<Place, std::string>, double> launches;
  for (const Share& share : shares) {
    if (share.cause == Cause::launches) launches[{share.place, share.name}] += share.tally.count;
  }
  for (Share& share : shares) {
    if (share.cause == Cause::small_grid &&
        share.tally.count < rare * launches[{share.place, share.name}])
      share = {Cause::launches, share.form, share.place, share.name, {share.tally.time}};
  }
}

void allow_for_tracing(std::vector<Share>& shares) {
  double all = 0;
  for (Share& share : shares) {
    if (!is_per_call(share.cause)) continue;
    const double cost = std::min(share.tally.calls * cost_of_tracing_a_call, share.tally.time / 2);
    share.tally.time -= cost;
    all += cost;
  }
  shares.push_back({.cause = Cause::tracing, .tally = {all}});
}

/// A binary reaches one line by many stacks.
std::vector<Share> merged(const std::vector<Share>& shares) {
  std::map<std::tuple<Cause, Form, Place, std::string>, Tally> sums;
  for (const Share& one : shares) sums[{one.cause, one.form, one.place, one.name}].add(one.tally);
  std::vector<Share> all;
  for (const auto& [key, tally] : sums) {
    const auto& [cause, form, place, name] = key;
    all.push_back({cause, form, place, name, tally});
  }
  return all;
}

}  // namespace

std::string bare_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(demangled ? demangled.get() : symbol.c_str())) {
    depth += static_cast<int>(letter == '<' || letter == '(' || letter == '[');
    if (depth == 0) name += letter;
    depth -= static_cast<int>(depth > 0 && (letter == '>' || letter == ')' || letter == ']'));
  }
  if (name.ends_with(" const")) name.resize(name.rfind(' '));
  name = std::string(trimmed(name));
  return name.substr(name.find_last_of(": ") + 1);
}

void Adder::add(const Event& event) {
  switch (event.kind) {
    case Kind::text: texts_[event.name] += piece_in(event); return;
    case Kind::place: places_[event.site] = event; return;
    case Kind::problem: problems_.insert(static_cast<Problem>(event.detail)); return;
    case Kind::link: link_ = event; return;
    case Kind::run: run_ = event; return;
    case Kind::stack: return;
    case Kind::process: timelines_.try_emplace(event.process, event.start); return;
    case Kind::gpu:
      if (gpu_.name == 0) gpu_ = event;
      break;
    default: break;
  }
  if (const auto found = timelines_.find(event.process); found != timelines_.end())
    found->second.add(event);
}

std::string Adder::text(TextId id) const {
  const auto found = texts_.find(id);
  return found == texts_.end() ? "" : found->second;
}

Place Adder::place(TextId site) const {
  const auto found = places_.find(site);
  if (found == places_.end()) return {};
  const Event& event = found->second;
  return {text(event.name), event.amount, text(event.id), static_cast<Reading>(event.detail),
          static_cast<Language>(event.status)};
}

void Adder::add_ledger(const Ledger& ledger, double weight, Trace& trace) const {
  std::vector<Share> shares;
  for (const auto& [account, tally] : ledger.accounts) {
    shares.push_back(
        {account.cause, account.form, place(account.site), bare_name(text(account.name))});
    shares.back().tally.add(tally, weight);
  }
  std::map<Place, double> sampled;
  for (const auto& [site, time] : ledger.sampled_between) sampled[place(site)] += time;
  return_gaps_to_host(shares, sampled);
  discount_interrupted_kernels(shares);
  allow_for_tracing(shares);
  trace.shares.insert(trace.shares.end(), shares.begin(), shares.end());

  trace.gpu_time += weight * ledger.gpu_time;
  trace.launches += ledger.launches;
  trace.started_cuda |= ledger.started_cuda;
  trace.gpu_processes += static_cast<std::size_t>(ledger.launches > 0);
  for (const auto& [reads, timing] : ledger.timings) {
    if (reads.first == reads.second) continue;
    const Stopwatch found{place(timing.start), place(timing.end), timing.intervals};
    const Stopwatch by_callers{place(caller_of(timing.start)), place(caller_of(timing.end)),
                               timing.intervals};
    const bool is_in_helper =
        found.start == found.end && by_callers.start != by_callers.end && by_callers.end.is_known();
    trace.stopwatches.push_back(is_in_helper ? by_callers : found);
  }
  if (!ledger.fault || trace.failure) return;
  const auto& [launch, report, seconds, is_seen] = *ledger.fault;
  trace.failure = {report.status,
                   bare_name(text(launch.name)),
                   place(launch.site),
                   is_seen ? bare_name(text(report.name)) : "",
                   is_seen ? place(report.site) : Place{},
                   seconds};
}

Trace Adder::finish() {
  Trace trace{.command = text(run_.name),
              .ending = static_cast<Ending>(run_.detail),
              .exit_status = static_cast<int>(run_.status),
              .wall_time = seconds(run_.end - run_.start),
              .problems = problems_};
  if (gpu_.name != 0)
    trace.gpu = {text(gpu_.name), gpu_.amount, static_cast<int>(link_.id),
                 static_cast<int>(link_.amount)};
  std::vector<Process> processes;
  for (auto& [id, timeline] : timelines_) {
    const Nanoseconds end = id == run_.process ? run_.end : std::min(timeline.last(), run_.end);
    if (end > timeline.start()) processes.push_back({timeline.start(), end, timeline.finish(end)});
  }
  trace.shares.push_back(
      {.cause = Cause::host, .tally = {seconds(share_out(processes, run_.start, run_.end))}});
  for (const Process& one : processes)
    add_ledger(one.ledger, seconds(one.share) / seconds(one.end - one.start), trace);
  trace.shares = merged(trace.shares);
  trace.elsewhere = place_elsewhere(processes, [this](TextId site) { return place(site); });
  trace.is_python = std::ranges::any_of(
      trace.shares, [](const Share& one) { return one.place.language == Language::python; });
  return trace;
}

}  // namespace gpubench::trace
