#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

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

// A hypervisor may put two threads on one core for a while, which is no limit of the hardware.
constexpr double team_duration = 0.25;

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

/// The calling team takes pieces on demand. In equal shares, one slow core would set the pace.
template <class T>
void multiply_add_in_pieces() {
  const int pieces = pieces_each * omp_get_num_threads();
#pragma omp for schedule(dynamic) nowait
  for (int piece = 0; piece < pieces; ++piece) multiply_add<T>();
}

/// The best of the medians found within `duration`, and at least one.
template <class Work>
double seconds_on(int threads, const Work& work, const Clock& clock, double duration = 0) {
  const Call on_all = [&] {
#pragma omp parallel num_threads(threads)
    work();
  };
  const Probe probe = host_probe(clock, on_all);
  const double start = clock();
  const auto once = [&] {
    spread_threads(threads);
    return median_seconds(probe, clock);
  };
  double best = once();
  while (clock() - start < duration) best = std::min(best, once());
  return best;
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
  // `amount_on(threads)` is what `work` does on a team of that many.
  const auto rate = [&](Ceiling one, Ceiling all, const auto& work, const auto& amount_on) {
    for (const Ceiling ceiling : {one, all}) {
      const int threads = ceiling == one ? 1 : environment.threads;
      if (!wanted.contains(ceiling)) continue;
      const double duration = threads > 1 ? team_duration : 0;
      found(ceiling, amount_on(threads) / seconds_on(threads, work, clock, duration));
    }
  };

  if (wanted.contains(fork_join)) {
    found(fork_join, seconds_on(environment.threads, [] { keep(0); }, clock, team_duration));
  }
  const auto peak = [&]<class T>(Ceiling one, Ceiling all, T) {
    rate(one, all, multiply_add_in_pieces<T>,
         [](int threads) { return threads * pieces_each * multiply_add<T>(); });
  };
  peak(cpu_f32_one, cpu_f32_all, float{});
  peak(cpu_f64_one, cpu_f64_all, double{});
  peak(cpu_i32_one, cpu_i32_all, std::uint32_t{});
  peak(cpu_i64_one, cpu_i64_all, std::uint64_t{});

  if (wanted.lower_bound(host_read_one) == wanted.upper_bound(host_latency)) return;
  const Memory memory = beyond_cache(cache, environment.max_memory);
  const auto words = view_as<Word>(memory.bytes());
  if (words.empty()) return;
  const auto bytes = static_cast<double>(words.size_bytes());
  rate(
      host_read_one, host_read_all, [&] { pass_over<false>(my_share(words)); },
      [&](int) { return bytes; });
  rate(
      host_update_one, host_update_all, [&] { pass_over<true>(my_share(words)); },
      [&](int) { return 2 * bytes; });
  if (wanted.contains(host_latency)) found(host_latency, latency_of(words, clock));
}

}  // namespace gpubench
