#pragma once

#include "tests/support/bench.hpp"
#include "tests/support/fake_device.hpp"
#include "tests/support/toy.hpp"

namespace gpubench::testing {

/// The toy workload on the fake device and its clock.
class FakeBench : public ::testing::Test {
 protected:
  using Body = std::function<void(std::span<const double> in, std::span<double> out)>;

  void on_cpu(const std::string& name, const Body& body) {
    add(name, Target::cpu, Waits::maybe, body);
  }

  /// `body` runs on the host, and may queue kernels.
  void on_gpu(const Body& body, Waits waits = Waits::never) {
    add("cuda", Target::gpu, waits, body);
  }

  /// A right answer that takes this long.
  Body serial_work(double seconds_each) {
    return [=, this](auto in, auto out) {
      gpu.spend(seconds_each * static_cast<double>(in.size()));
      twice(in, out);
    };
  }
  Body kernel(double seconds) {
    return [=, this](auto in, auto out) { gpu.launch(seconds, [=] { twice(in, out); }); };
  }

  Workload workload() {
    return toy_workload([this](Problem& problem, Toy arrays) {
      for (const auto& one : declarations) one(problem, arrays);
    });
  }

  Results go(const Schedule& schedule = {}) {
    return run_sweep({workload()}, selection, environment, schedule);
  }

  Config config() {
    return config_for(selection, environment, [this] { gpu.spend(0.01); });
  }

  Results go_in_full() { return run({workload()}, config()); }

  FakeDevice gpu;
  Environment environment{.clock = [this] { return gpu.now(); }, .gpu = &gpu};
  Selection selection{.all_variants = true};
  std::vector<std::function<void(Problem&, Toy)>> declarations;

 private:
  void add(const std::string& name, Target target, Waits waits, const Body& body) {
    declarations.emplace_back([=](Problem& problem, Toy toy) {
      const auto prepare = [=](Context& context) -> Call {
        return [body, in = context[toy.in], out = context[toy.out]] { body(in, out); };
      };
      problem.variant({name, target, prepare, waits});
    });
  }
};

}  // namespace gpubench::testing
