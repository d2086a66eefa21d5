// `serial` is right, but hangs at 777 elements and crashes at 778. `openmp` is wrong at 100, and
// ends the program at 801 to 809, and at every size from 2001 to 299999 but 3000. The two cross in
// that range. STARTS_EARLY starts threads before main(): OpenMP's, or with "own" another too.
#include <omp.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "tests/support/toy.hpp"

namespace gpubench::testing {
namespace {

void wait_for_ever() {
  while (true) pause();
}

void hang() {
  static_cast<void>(std::fputs(("hanging in " + std::to_string(getpid()) + '\n').c_str(), stderr));
  wait_for_ever();
}

void write_to_nowhere_on_other_threads() {
  volatile int* volatile nowhere = nullptr;
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() > 0) *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
}

void overflow_the_stack() {
  std::array<volatile char, std::size_t{256} << 20> huge;
  for (std::size_t k = huge.size(); k > 0; --k) huge.at(k - 1) = 1;
}

void throw_no_exception() { throw 1; }

void crash_while_holding_the_output() {
  flockfile(stdout);
  std::abort();
}

void leave() { std::exit(0); }  // NOLINT(concurrency-mt-unsafe): the mistake under test

void be_killed() { static_cast<void>(std::raise(SIGKILL)); }

/// The call is right, and the damage shows only when its memory is freed.
Call damaging_the_heap(Call right) {
  const auto block = std::make_shared<std::vector<std::size_t>>(1000);
  return [block, right = std::move(right)] {
    right();
    volatile std::size_t* volatile start = block->data();
    start[-1] = 1;
  };
}

Call taking(std::size_t nanoseconds, const Call& right) {
  return [=] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(nanoseconds);
    right();
    while (std::chrono::steady_clock::now() < end) std::this_thread::yield();
  };
}

bool start_early() noexcept {
  const char* const pool = std::getenv("STARTS_EARLY");  // NOLINT(concurrency-mt-unsafe)
  if (pool == nullptr) return false;
  if (std::string(pool) == "own") std::thread(wait_for_ever).detach();
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads = 1;
  return threads > 1;
}

[[maybe_unused]] const bool has_started_early = start_early();

const Registration registration(toy_workload([](Problem& problem, Toy toy) {
  const std::size_t size = problem.size();
  const auto right = [=](Context& context) -> Call {
    return [in = context[toy.in], out = context[toy.out]] { twice(in, out); };
  };
  problem.cpu("serial", [=](Context& context) -> Call {
    if (size == 777) return hang;
    if (size == 778) return std::abort;
    return size >= 3000 ? taking(10 * size, right(context)) : right(context);
  });
  problem.cpu("openmp", [=](Context& context) -> Call {
    const std::map<std::size_t, Call> endings{{801, write_to_nowhere_on_other_threads},
                                              {802, overflow_the_stack},
                                              {803, throw_no_exception},
                                              {804, leave},
                                              {805, crash_while_holding_the_output},
                                              {806, [] { std::thread(leave).join(); }},
                                              {807, [] { std::thread(overflow_the_stack).join(); }},
                                              {808, be_killed}};
    if (endings.contains(size)) return endings.at(size);
    if (size == 809) return damaging_the_heap(right(context));
    if (size == 3000 || size == 300'000) return taking(300'000, right(context));
    if (size > 2000 && size < 300'000) return std::abort;
    return [in = context[toy.in], out = context[toy.out]] {
      twice(in.first(in.size() == 100 ? 99 : in.size()), out);
    };
  });
}));

}  // namespace
}  // namespace gpubench::testing

// Stands in for the system's, which gpubench calls for large arrays: at small sizes, only for those
// of the ceilings. Its advice can be ignored.
extern "C" int madvise(void* /*start*/, std::size_t /*bytes*/, int /*advice*/) noexcept {
  if (std::getenv("DIES_IN_CEILINGS") != nullptr) std::abort();  // NOLINT(concurrency-mt-unsafe)
  return 0;
}
