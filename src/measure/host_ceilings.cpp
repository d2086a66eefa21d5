#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "common/bf16_units.hpp"
#include "common/scattered_loads.hpp"
#include "gpubench/share.hpp"
#include "gpubench/simd.hpp"
#include "gpubench/sweep.hpp"
#include "src/host/threads.hpp"
#include "src/measure/sampler.hpp"

namespace gpubench {
namespace {

using Word = std::uint64_t;

constexpr int chains = 12;  // independent, to cover the latency of two multiply-add units
constexpr int rounds = 8000;
constexpr int pieces_each = 128;

// A hypervisor may put two threads on one core for a while, which is no limit of the hardware. So
// the ceilings of a team take turns for this long, and the best median of each is kept.
constexpr double turns_for_each = 0.25;
constexpr double turns_for_all = 0.8;

template <class T>
void keep(const T& value) {
  asm volatile("" ::"m"(value));
}

template <bool Writes>
void pass_over(std::span<Word> words) {
  with_simd([words](auto bytes) GPUBENCH_INLINE {
    using Vector = typename SimdOf<Word, bytes()>::Vector;
    Vector sum{};
    const auto visit = [&sum](Word* line) GPUBENCH_INLINE {
      for (std::size_t k = 0; k < line_size<Word>; k += sizeof(Vector) / sizeof(Word)) {
        Vector loaded;
        std::memcpy(&loaded, line + k, sizeof(loaded));
        loaded += 1;
        sum += loaded;
        if constexpr (Writes) std::memcpy(line + k, &loaded, sizeof(loaded));
      }
    };
    const std::span<Word> rest = sweep(words, visit);
    for (std::size_t k = 0; k + line_size<Word> <= rest.size(); k += line_size<Word>)
      visit(&rest[k]);
    const Vector total = sum;
    keep(total);
  });
}

/// Hidden from the compiler, which could turn an integer product into shifts, or join several.
template <class T>
T factor() {
  const volatile T hidden = std::is_integral_v<T> ? static_cast<T>(0x9e3779b97f4a7c15) : T(0.9999);
  return hidden;
}

/// Returns the operations done.
template <class T>
double multiply_add() {
  return with_simd([](auto bytes) GPUBENCH_INLINE {
    using Vector = typename SimdOf<T, bytes()>::Vector;
    Vector values[chains];  // NOLINT(*-avoid-c-arrays): std::array drops the vector attribute
    for (int k = 0; k < chains; ++k) values[k] = Vector{} + static_cast<T>(k);
    const T by = factor<T>();
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (Vector& value : values) value = (value * by) + T(1);
    }
    Vector sum{};
    for (const Vector& value : values) sum += value;
    keep(sum);
    return 2.0 * chains * rounds * bytes() / sizeof(T);
  });
}

#if defined(__x86_64__)
GPUBENCH_TARGET("avx512f") double multiply_add_in_bf16() {
  if (bf16_units::in_use() == bf16_units::Kind::amx) {
    const bf16_units::Tiles tiles;
    for (int round = 0; round < rounds / 16; ++round) bf16_units::Tiles::multiply_add();
    return bf16_units::Tiles::flops * rounds / 16;
  }
  bf16_units::Vector sums[2 * chains] = {};  // NOLINT(*-avoid-c-arrays): as above
#pragma GCC unroll 24
  for (int k = 0; k < 2 * chains; ++k) sums[k] += static_cast<float>(k);
  const auto by = bf16_units::Vector{} + factor<float>();
  for (int round = 0; round < rounds / 2; ++round) {
#pragma GCC unroll 24
    for (auto& sum : sums) bf16_units::multiply_add(sum, by, by);
  }
  bf16_units::Vector total{};
#pragma GCC unroll 24
  for (const auto& sum : sums) total += sum;
  keep(total);
  return 2.0 * chains * rounds * 32;
}
#else
double multiply_add_in_bf16() { return 0; }
#endif

using Piece = double (*)();

/// The calling team takes pieces on demand. In equal shares, one slow core would set the pace.
void take_pieces(Piece do_piece) {
  const int pieces = pieces_each * omp_get_num_threads();
#pragma omp for schedule(dynamic) nowait
  for (int piece = 0; piece < pieces; ++piece) do_piece();
}

/// A latency if `amount` is 0, and otherwise the rate at which the team does that amount.
struct TeamWork {
  Ceiling ceiling;
  int threads;
  Call work;  ///< of each thread
  double amount = 0;
  double best_seconds = std::numeric_limits<double>::infinity();

  void take_turn(const Clock& clock) {
    const Call on_all = [this] {
#pragma omp parallel num_threads(threads)
      work();
    };
    spread_threads(threads);
    best_seconds = std::min(best_seconds, median_seconds(host_probe(clock, on_all), clock));
  }
};

void measure_in_turns(std::span<TeamWork> all, double seconds, const Clock& clock,
                      const OnCeiling& found) {
  if (all.empty()) return;
  const double end = clock() + seconds;
  for (std::size_t turn = 0; turn < all.size() || clock() < end; ++turn)
    all[turn % all.size()].take_turn(clock);
  for (const TeamWork& one : all)
    found(one.ceiling, one.amount == 0 ? one.best_seconds : one.amount / one.best_seconds);
}

/// Empty if an array well beyond the cache does not fit.
Memory beyond_cache(HostCache cache, double max_memory) {
  const double bytes = std::clamp(4 * cache.all_threads_bytes, 256e6, 1e9);
  if (bytes > max_memory) return {};
  try {
    Memory memory = allocate_host(static_cast<std::size_t>(bytes));
    fill_host(memory.bytes(), std::byte{1});
    return memory;
  } catch (const OutOfMemory&) {
    return {};
  }
}

double latency_of(std::span<Word> words, const Clock& clock) {
  fill_host(std::as_writable_bytes(words), std::byte{0});
  Word place = 0;
  const Call chase = [&] {
    place = load_scattered(words.data(), std::bit_floor(words.size()), place, chased_loads);
  };
  return median_seconds(host_probe(clock, chase), clock) / chased_loads;
}

}  // namespace

void measure_host_ceilings(const std::set<Ceiling>& wanted, const Environment& environment,
                           HostCache cache, const OnCeiling& found) {
  using enum Ceiling;
  const Clock& clock = environment.clock;
  const int threads = environment.threads;
  const bool needs_memory = wanted.lower_bound(host_read_one) != wanted.upper_bound(host_latency);
  const Memory memory = needs_memory ? beyond_cache(cache, environment.max_memory) : Memory();
  const auto words = view_as<Word>(memory.bytes());

  std::vector<TeamWork> alone;
  std::vector<TeamWork> together{{fork_join, threads, [] { keep(0); }}};
  const auto peak = [&](Ceiling one, Ceiling all, Piece piece) {
    const double each = pieces_each * piece();
    const Call work = [piece] { take_pieces(piece); };
    alone.push_back({one, 1, work, each});
    together.push_back({all, threads, work, threads * each});
  };
  const bool has_bf16 = bf16_units::in_use() != bf16_units::Kind::none;
  peak(cpu_f32_one, cpu_f32_all, multiply_add<float>);
  peak(cpu_f64_one, cpu_f64_all, multiply_add<double>);
  peak(cpu_bf16_one, cpu_bf16_all, has_bf16 ? multiply_add_in_bf16 : multiply_add<float>);
  peak(cpu_i32_one, cpu_i32_all, multiply_add<std::uint32_t>);
  peak(cpu_i64_one, cpu_i64_all, multiply_add<std::uint64_t>);
  const auto bandwidth = [&](Ceiling one, Ceiling all, auto pass, double bytes) {
    const Call work = [=] { pass(my_share(words)); };
    alone.push_back({one, 1, work, bytes});
    together.push_back({all, threads, work, bytes});
  };
  if (const auto bytes = static_cast<double>(words.size_bytes()); bytes > 0) {
    bandwidth(host_read_one, host_read_all, pass_over<false>, bytes);
    bandwidth(host_update_one, host_update_all, pass_over<true>, 2 * bytes);
  }
  for (auto* all : {&alone, &together})
    std::erase_if(*all, [&](const TeamWork& one) { return !wanted.contains(one.ceiling); });

  const double seconds = std::min(turns_for_each * together.size(), turns_for_all);
  measure_in_turns(together, threads > 1 ? seconds : 0, clock, found);
  for (TeamWork& one : alone) measure_in_turns({&one, 1}, 0, clock, found);
  if (wanted.contains(host_latency) && !words.empty())
    found(host_latency, latency_of(words, clock));
}

}  // namespace gpubench
