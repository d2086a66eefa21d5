// Variants that are functions in another language. They hold their own arrays and return new ones,
// and are sampled, verified and judged as any others are.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpubench/errors.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// One part of a result, in host memory and in C order.
struct ReturnedArray {
  DType dtype = DType::f32;
  Shape shape{};
  bool is_complex = false;
  std::span<std::byte> bytes{};
  bool is_unchanged_input = false;  ///< of a function that returns nothing
};

struct TimedCall {
  Call before{};  ///< untimed, ahead of each call; empty if nothing is needed
  Call work{};    ///< returns once all that it started is done
};

/// A function, with its own copy of one case's inputs.
class BoundFunction {
 public:
  BoundFunction() = default;
  BoundFunction(const BoundFunction&) = delete;
  BoundFunction& operator=(const BoundFunction&) = delete;
  virtual ~BoundFunction() = default;

  /// One call on the original inputs, from host memory to host memory, that keeps its result. If it
  /// `poisons`, new memory is spoilt first, as it may still hold an earlier call's right answer.
  virtual TimedCall kept_call(bool poisons) = 0;

  /// Of that call. They last until the next one.
  virtual std::vector<ReturnedArray> results() = 0;

  // These go by what results() has seen of the function.

  /// `calls` is as for Trial::measure.
  virtual TimedCall timed_call(Timer timer, std::size_t calls) = 0;
  [[nodiscard]] virtual Demand demand() const = 0;

  /// Traces one call of a GPU function.
  virtual FunctionInfo inspect() = 0;
};

/// Holds one case's inputs, and gives them to the function of that name.
using BindFunction = std::function<std::unique_ptr<BoundFunction>(const std::string& name)>;

struct Functions {
  struct Entry {
    std::string name{};
    Target target = Target::cpu;
    bool copies_itself = false;  ///< on the GPU, so that only its whole call can be timed
  };

  std::vector<Entry> entries{};  ///< the first, which is on the CPU, is the reference
  std::function<BindFunction(std::size_t size)> make_inputs{};
  std::function<double(std::size_t size)> expected_input_bytes{};
  std::optional<double> rtol{};
  std::optional<double> atol{};
};

/// The inputs cannot be made at a size that the harness chose.
class SizeRefused : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// A function has raised an exception.
class FunctionError : public std::runtime_error {
 public:
  FunctionError(const std::string& summary, const std::string& traceback)
      : std::runtime_error(summary), traceback_(std::make_shared<std::string>(traceback)) {}

  [[nodiscard]] const std::string& traceback() const { return *traceback_; }

 private:
  std::shared_ptr<const std::string> traceback_;  ///< so that copying cannot throw
};

}  // namespace gpubench
