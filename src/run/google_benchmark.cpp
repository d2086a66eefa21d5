#include "src/run/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "src/saved/reader.hpp"

namespace gpubench {
namespace {

struct Progress {
  const ScheduledRow* row = nullptr;
  std::size_t repetitions = 0;
  bool is_complete = true;
};

class AggregateReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit AggregateReporter(const std::vector<Progress>& rows) : rows_(&rows) {
    SetErrorStream(&unread_);  // where it warns of a benchmark with over 100 arguments
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const Progress& progress = rows_->at(run.per_family_instance_index);
      if (run.run_type != Run::RT_Aggregate || !progress.is_complete) continue;
      const bool is_ratio = run.aggregate_unit == benchmark::kPercentage;
      const double seconds = run.GetAdjustedRealTime() / GetTimeUnitMultiplier(run.time_unit);
      progress.row->on_aggregate(
          {run.aggregate_name, is_ratio ? run.real_accumulated_time : seconds, is_ratio});
    }
  }

 private:
  const std::vector<Progress>* rows_;
  std::ostringstream unread_;
};

/// Sets every flag that matters, as BENCHMARK_* variables would otherwise act behind our back.
void initialize(const Schedule& schedule) {
  static std::string program = "gpubench";  // the library keeps a pointer to it
  const std::string_view version = GPUBENCH_BENCHMARK_VERSION;
  const bool times_have_units = !version.starts_with("1.6.") && !version.starts_with("1.7.");
  std::vector<std::string> flags{
      fmt::format("--benchmark_min_time=1{}", times_have_units ? "s" : ""),
      "--benchmark_dry_run=false",
      "--benchmark_time_unit=ns",
      "--benchmark_perf_counters=",
      fmt::format("--benchmark_repetitions={}", schedule.repetitions),
      fmt::format("--benchmark_enable_random_interleaving={}", schedule.interleave),
      "--benchmark_list_tests=false",
      "--benchmark_min_warmup_time=0",
      "--benchmark_format=console",
      "--benchmark_out_format=json",
      "--benchmark_out="};
  std::vector<char*> arguments{program.data()};
  for (std::string& flag : flags) arguments.push_back(flag.data());
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

}  // namespace

std::string google_benchmark_context(const std::map<std::string, std::string>& more) {
  // Not initialize(), which would mix the keys of BENCHMARK_CONTEXT into the library's own.
  benchmark::BenchmarkReporter::Context::executable_name = "gpubench";
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext(benchmark::BenchmarkReporter::Context());
  reporter.Finalize();
  return context_in(text.str(), more);
}

HostCache google_benchmark_host_cache() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  if (cpu.caches.empty()) return {};
  const auto last = std::ranges::max(cpu.caches, {}, &benchmark::CPUInfo::CacheInfo::level);
  const int instances = last.num_sharing > 0 ? std::max(cpu.num_cpus / last.num_sharing, 1) : 1;
  return {static_cast<double>(last.size), static_cast<double>(last.size) * instances};
}

// NOLINTBEGIN(*NewDeleteLeaks): Google Benchmark owns what is registered
void run_with_google_benchmark(const std::vector<ScheduledRow>& rows, const Schedule& schedule) {
  if (rows.empty()) return;
  initialize(schedule);
  std::vector<Progress> all(rows.size());
  std::ranges::transform(rows, all.begin(), [](const ScheduledRow& row) { return Progress{&row}; });
  // Never SkipWithError: one failed repetition among good ones aborts the process.
  const auto run = [&all](benchmark::State& state) {
    Progress& progress = all.at(state.range(0));
    while (state.KeepRunning()) {
      const auto seconds = progress.row->measure(progress.repetitions++);
      progress.is_complete = progress.is_complete && seconds;
      state.SetIterationTime(seconds.value_or(0));
    }
  };
  // One benchmark with an argument for each row, as listing many benchmarks takes quadratic time.
  benchmark::RegisterBenchmark("row", run)
      ->DenseRange(0, std::ssize(rows) - 1)
      ->Iterations(1)
      ->UseManualTime();
  AggregateReporter reporter(all);
  benchmark::RunSpecifiedBenchmarks(&reporter, ".");
  benchmark::ClearRegisteredBenchmarks();
}
// NOLINTEND(*NewDeleteLeaks)

}  // namespace gpubench
