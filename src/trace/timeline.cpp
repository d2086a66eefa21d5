#include "src/trace/timeline.hpp"

#include <algorithm>

namespace gpubench::trace {
namespace {

// A kernel that does nothing takes 2 us, so one this short is only the cost of its launch.
constexpr Nanoseconds tiny_kernel = 4'000;
constexpr Nanoseconds tiny_small_kernel = 10'000;
constexpr double small_grid = 0.5;  // of the GPU
constexpr double warp = 32;

constexpr std::uint64_t small_result = 64 << 10;  // bytes, whose copy is mostly a wait
constexpr int most_unawaited = 16;
constexpr std::size_t launches_in_short_round = 10;
constexpr double slowest_staging = 2e9;  // bytes a second, of a library's copy to pinned memory
constexpr Nanoseconds slow_first_launch = 100'000;  // which loads its kernel

// A gap between calls is the library's own work up to the first of these, and the program's beyond
// the second. Samples decide in between.
constexpr Nanoseconds brief_gap = 30'000;
constexpr Nanoseconds long_gap = 1'000'000;
constexpr double between_samples = 0.01;  // at most, on a busy processor

bool is_download(Copy copy) { return copy == Copy::download || copy == Copy::pinned_download; }

/// Of a copy in that direction.
Account copy_account(Copy direction, std::uint64_t bytes, TextId site) {
  if (direction == Copy::on_gpu) return {Cause::launches, Form::plain, site};
  if (!is_download(direction)) return {Cause::copies, Form::upload, site};
  return {bytes <= small_result ? Cause::waits : Cause::copies, Form::download, site};
}

}  // namespace

void Timeline::add(const Event& event) {
  if (event.kind == Kind::gpu) {
    multiprocessors_ = event.amount;
    return;
  }
  last_ = std::max(last_, event.end);
  backlog_.add(event, [this](const Entry& entry) { take(entry); });
}

Ledger Timeline::finish(Nanoseconds end) {
  const std::vector<Entry> rest = backlog_.release();
  // Launches without times were still running, or failed, unless a wait then saw them end.
  const auto unreported = first_unreported(rest);
  const auto outcome = std::find_if(unreported, rest.end(), [](const Entry& one) {
    return one.kind == Kind::call && (is_kernel_fault(one.status) || one.is(Call::wait) ||
                                      (one.is(Call::copy) && one.done != 0));
  });
  const bool is_lost = outcome != rest.end() && !is_kernel_fault(outcome->status) &&
                       std::ranges::none_of(rest, is_kernel_fault, &Entry::status);
  for (auto entry = rest.begin(); entry != rest.end() && entry->time() <= end; ++entry) {
    take(*entry);
    if (entry != unreported) continue;
    if (is_lost) {
      unseen_from_ = entry->start;
    } else {
      kernels_.push_back({outcome == rest.end() ? end : outcome->end,
                          {Cause::kernels, Form::plain, entry->site, entry->name}});
      busy_until_ = std::max(busy_until_, kernels_.back().end);
    }
  }
  advance(end);
  end_gap({}, false);
  end_round({});
  return std::move(ledger_);
}

void Timeline::take(const Entry& entry) {
  advance(entry.time());
  if (entry.kind == Kind::call) take_call(entry);
  if (entry.kind == Kind::kernel || entry.kind == Kind::copy) take_work(entry);
  if (entry.kind == Kind::clock) take_clock(entry);
  if (entry.kind == Kind::exit) {
    end_gap({}, false);
    is_exiting_ = true;
  }
  if (entry.kind == Kind::sample && kernels_.empty() && copies_.empty() && calls_.empty())
    gap_.samples[{entry.site, static_cast<Activity>(entry.detail)}] +=
        seconds(entry.end - entry.start);
}

Account Timeline::account_for(const Entry& call, bool loads) const {
  if (call.is(Call::tracing)) return {Cause::tracing};
  if (is_exiting_) return {Cause::start_up, Form::exiting};
  if (call.is(Call::prepare)) return {Cause::start_up, Form::compiling, call.site};
  if (call.is(Call::load) || (loads && call.end - call.start > slow_first_launch))
    return {Cause::start_up, Form::plain, call.site};
  if (call.is(Call::allocate)) return {Cause::allocations, Form::plain, call.site, call.name};
  if (call.is(Call::copy)) return copy_account(call.direction, call.amount, call.site);
  if (call.is(Call::wait)) return {Cause::waits, Form::plain, call.site, call.name};
  return {Cause::launches, call.is(Call::graph) ? Form::graph : Form::plain, call.site, call.name};
}

/// A library's blocking copy is a copy and then a wait, though other threads' calls may come
/// between.
std::optional<Account> Timeline::copy_ended_by(const Entry& call) {
  if (!call.is(Call::wait)) return std::nullopt;
  const bool follows_copy = last_call_.is(Call::copy) && call.start - last_call_.end < brief_gap;
  const auto found = unawaited_.find(follows_copy ? last_call_.site : call.site);
  if (found == unawaited_.end() || found->second.second == 0) return std::nullopt;
  --found->second.second;
  return found->second.first;
}

void Timeline::take_call(const Entry& call) {
  ledger_.started_cuda = true;
  note_fault(call);
  const bool loads = call.is(Call::load) || call.is(Call::tracing) ||
                     (call.is_launch() && kernels_seen_.insert(call.name).second);
  const std::optional<Account> copy = copy_ended_by(call);
  const bool ends_copy = copy.has_value();
  const Account account = copy.value_or(account_for(call, loads));
  if (call.is(Call::copy) && account.cause != Cause::launches) {
    auto& [last, count] = unawaited_[call.site];
    last = account;
    count = std::min(count + 1, most_unawaited);
  }
  if (account.cause == Cause::copies && account.form == Form::upload) take_staging(call, account);
  if (calls_.empty()) end_gap(account, loads);
  gap_.after_load = loads ? std::optional(call.site) : std::nullopt;

  if (call.is_launch()) {
    ++ledger_.launches;
    has_launched_since_compiling_ = true;
    totals_.gpu_time += seconds(call.gpu_time);
    last_launch_ = call;
    if (call.done != 0) unreported_.reset();
    if (call.done == 0 && !unreported_) unreported_ = call;
  }
  if (account.cause == Cause::launches) launches_in_round_ += std::max(call.kernels, 1U);
  if (launches_in_round_ > launches_in_short_round) end_round({});
  if (account.cause == Cause::waits && !ends_copy) {
    was_round_short_ = launches_in_round_ <= launches_in_short_round;
    end_round(account);
    launches_in_round_ = 0;
  }
  if (!ends_copy && account.cause != Cause::start_up) ++ledger_.accounts[account].count;
  charge(account, {.calls = 1});
  calls_.push_back({call.end, account});
  if (call.direction == Copy::on_gpu) launched_until_ = std::max(launched_until_, call.done);
  queued_until_ = std::max(queued_until_, call.done);
  last_call_ = call;
  last_account_ = account;
}

/// A library may copy the data itself first, on the same line.
void Timeline::take_staging(const Entry& upload, const Account& account) {
  const auto sampled = gap_.samples.find({upload.site, Activity::running});
  if (upload.site == 0 || sampled == gap_.samples.end()) return;
  const double time = std::min({sampled->second, gap_.idle, upload.amount / slowest_staging});
  sampled->second -= time;
  gap_.idle -= time;
  charge(account, {time});
}

void Timeline::note_fault(const Entry& call) {
  if (ledger_.fault) return;
  if (is_kernel_fault(call.status)) {
    const Entry& launch = unreported_.value_or(last_launch_);
    ledger_.fault = {launch, call, seconds(call.end - std::max(launch.end, launched_until_)),
                     !is_exiting_};
  } else if (call.status != 0 && call.is(Call::launch) && !is_exiting_) {
    ledger_.fault = {call, call};
  }
}

void Timeline::take_work(const Entry& work) {
  const Nanoseconds duration = work.end - work.start;
  busy_until_ = std::max(busy_until_, work.end);
  if (work.kind == Kind::copy && !work.is(Copy::on_gpu)) {
    const Account account = copy_account(static_cast<Copy>(work.detail), work.amount, work.site);
    if (account.cause != Cause::copies || work.by == Call::prepare) return;
    const auto bytes = static_cast<double>(work.amount);
    const bool is_pinned = work.is(Copy::pinned_upload) || work.is(Copy::pinned_download);
    charge(account,
           {.bytes = bytes, .pageable_bytes = is_pinned ? 0 : bytes, .copying = seconds(duration)});
    copies_.push_back({work.end, account});
    return;
  }
  const bool has_grid = work.kind == Kind::kernel && multiprocessors_ > 0;
  const double used = has_grid
                          ? std::min(1.0, static_cast<double>(work.amount) / multiprocessors_) *
                                std::min(1.0, work.threads / warp)
                          : 1;
  const Form form = work.by == Call::graph ? Form::graph : Form::plain;
  last_kernel_ = {Cause::launches, form, work.site, work.name};
  if (duration < (used < small_grid ? tiny_small_kernel : tiny_kernel)) return;
  const Account account = work.by == Call::prepare
                              ? Account{Cause::start_up, Form::compiling, work.site}
                              : Account{used < small_grid ? Cause::small_grid : Cause::kernels,
                                        Form::plain, work.site, work.name};
  if (work.by != Call::prepare)
    charge(account, {.count = 1, .blocks = work.amount, .threads = work.threads});
  kernels_.push_back({work.end, account, used});
}

void Timeline::take_clock(const Entry& read) {
  if (now_ - gap_.start > long_gap) end_gap({}, false);
  // Such a stretch is the CPU's side of a comparison, and no part of a timing of the GPU.
  if (lap_ && totals_.gpu_time == lap_->totals.gpu_time)
    lap_->totals.spent_on(Cause::host) = totals_.spent_on(Cause::host);
  const Lap lap{read, std::max(read.start, queued_until_), totals_};
  if (lap_) {
    Ledger::Timing& timing = ledger_.timings[{lap_->read.id, read.id}];
    timing.start = lap_->read.site;
    timing.end = read.site;
    Intervals& sums = timing.intervals;
    ++sums.count;
    sums.measured += seconds(read.start - lap_->read.start);
    sums.until_done += seconds(lap.done - lap_->done);
    sums.compiling += totals_.compiling - lap_->totals.compiling;
    sums.gpu_time += totals_.gpu_time - lap_->totals.gpu_time;
    for (std::size_t k = 0; k < sums.spent.size(); ++k)
      sums.spent[k] += totals_.spent[k] - lap_->totals.spent[k];
  }
  lap_ = lap;
}

void Timeline::advance(Nanoseconds to) {
  while (true) {
    const bool was_in_call = !calls_.empty();
    Nanoseconds next = to;
    for (auto* list : {&kernels_, &copies_, &calls_}) {
      std::erase_if(*list, [&](const Active& one) { return one.end <= now_; });
      for (const Active& one : *list) next = std::min(next, one.end);
    }
    if (was_in_call && calls_.empty()) gap_.start = now_;
    if (now_ >= to) return;
    if (launched_until_ > now_) next = std::min(next, launched_until_);
    ledger_.gpu_time += seconds(std::clamp(busy_until_, now_, next) - now_);
    spend(seconds(next - now_));
    now_ = next;
  }
}

void Timeline::spend(double time) {
  if (unseen_from_ != 0) return charge({Cause::unseen}, {time});
  if (!kernels_.empty()) {
    double used = 0;
    for (const Active& kernel : kernels_) used += kernel.used;
    Account account = std::ranges::max(kernels_, {}, &Active::used).account;
    if (account.cause == Cause::small_grid && used >= small_grid) account.cause = Cause::kernels;
    return charge(account, {.time = time, .used = time * std::min(used, 1.0)});
  }
  if (!copies_.empty()) return charge(copies_.front().account, {time});
  if (calls_.empty()) {
    gap_.idle += time;
    return;
  }
  // A call that blocks behind a long queue of tiny kernels is not at fault for them.
  const Account& call = calls_.front().account;
  const bool blocks = call.cause == Cause::waits
                          ? !was_round_short_
                          : call.cause == Cause::copies || call.cause == Cause::allocations;
  charge(blocks && now_ < launched_until_ ? last_kernel_ : call, {time});
}

void Timeline::charge(const Account& account, const Tally& tally) {
  totals_.spent_on(account.cause) += tally.time;
  if (account.form == Form::compiling && tally.time > 0) {
    totals_.compiling += tally.time;
    if (std::exchange(has_launched_since_compiling_, false)) ++ledger_.accounts[account].count;
  }
  const bool is_in_short_round = launches_in_round_ <= launches_in_short_round &&
                                 (calls_.empty() || last_account_.cause != Cause::waits);
  if (account.cause != Cause::launches || !is_in_short_round)
    return ledger_.accounts[account].add(tally);
  if (round_.empty() || round_.back().first != account) round_.emplace_back(account, Tally{});
  round_.back().second.add(tally);
}

/// Launches count as the wait's time if one follows every few of them: they could then be neither
/// queued ahead nor made one graph.
void Timeline::end_round(const std::optional<Account>& wait) {
  for (const auto& [account, tally] : round_) ledger_.accounts[wait.value_or(account)].add(tally);
  round_.clear();
}

void Timeline::end_gap(const std::optional<Account>& next, bool before_load) {
  const Nanoseconds length = now_ - gap_.start;
  if (is_exiting_) {
    charge({Cause::start_up, Form::exiting}, {gap_.idle});
  } else if (length > long_gap || !next) {
    share_out_gap(before_load && next ? std::optional(next->site) : std::nullopt);
  } else if (length <= brief_gap || next->cause == Cause::start_up ||
             next->cause == Cause::tracing) {
    charge(*next, {gap_.idle});
  } else {
    charge(*next, {.time = gap_.idle, .between = gap_.idle});
    for (const auto& [where, time] : gap_.samples) ledger_.sampled_between[where.first] += time;
  }
  gap_ = {now_};
}

/// A library that starts makes few calls. So a line that loads something is starting up meanwhile.
void Timeline::share_out_gap(std::optional<TextId> before_load) {
  const bool is_beside_load = before_load || gap_.after_load;
  double sampled = 0;
  for (const auto& [where, time] : gap_.samples) sampled += time;
  const double scale = sampled > gap_.idle ? gap_.idle / sampled : 1;
  Account main{is_beside_load ? Cause::start_up : Cause::host};
  double most = 0;
  for (const auto& [where, time] : gap_.samples) {
    const auto [site, activity] = where;
    const bool loads = activity == Activity::loading
                           ? is_beside_load
                           : site != 0 && (before_load == site || gap_.after_load == site);
    Account account{loads ? Cause::start_up : Cause::host, Form::plain, site};
    if (activity == Activity::waiting && !loads) account.form = Form::waiting;
    if (activity == Activity::compiling) account = {Cause::start_up, Form::compiling, site};
    if (activity == Activity::importing) account = {Cause::imports};
    charge(account, {.time = time * scale, .count = account.cause == Cause::host ? 1.0 : 0.0});
    if (time <= most) continue;
    most = time;
    main = account;
  }
  const double rest = gap_.idle - (sampled * scale);
  if (main.cause == Cause::host && rest > between_samples) main.site = 0;
  charge(main, {rest});
}

}  // namespace gpubench::trace
