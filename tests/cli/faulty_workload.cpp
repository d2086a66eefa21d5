// `serial` is right, but hangs at 777 elements; `openmp` is wrong at 100, and ends the program
// at 801 to 805.
#include <omp.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "tests/support/toy.hpp"

namespace gpubench::testing {
namespace {

void hang() {
  static_cast<void>(std::fputs("hanging\n", stderr));
  while (true) pause();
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

const Registration registration(toy_workload([](Problem& problem, Toy toy) {
  problem.cpu("serial", [=](Context& context) -> Call {
    if (context[toy.in].size() == 777) return hang;
    return [in = context[toy.in], out = context[toy.out]] { twice(in, out); };
  });
  problem.cpu("openmp", [=](Context& context) -> Call {
    const std::map<std::size_t, Call> endings{{801, write_to_nowhere_on_other_threads},
                                              {802, overflow_the_stack},
                                              {803, throw_no_exception},
                                              {804, leave},
                                              {805, crash_while_holding_the_output}};
    if (const auto ending = endings.find(context[toy.in].size()); ending != endings.end())
      return ending->second;
    return [in = context[toy.in], out = context[toy.out]] {
      twice(in.first(in.size() == 100 ? 99 : in.size()), out);
    };
  });
}));

}  // namespace
}  // namespace gpubench::testing
