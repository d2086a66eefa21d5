// What is raced: a declared workload, or functions in another language. A run sees only this.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "src/measure/environment.hpp"
#include "src/subjects/case.hpp"

namespace gpubench {

/// What outputs hold before a call: NaN in every float type, then another value, so that no
/// unwritten output can be right twice.
inline constexpr std::array poisons{std::byte{0xff}, std::byte{0xfe}};

/// One variant with its memory, ready to be prepared, verified and timed on one case.
class Trial {
 public:
  using OnResults = std::function<void(const Arrays& inputs, const Arrays& results, bool is_right)>;

  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// Tuning then tries only these ways, or the thread counts that these span.
  virtual void tune_among(const std::vector<Tuning>& /*choices*/) {}

  /// Whether each timed call gets the in-out buffers afresh. At first, only if that is declared.
  virtual void restore_input(bool /*restores*/) {}

  /// Calls the variant's `prepare`, and returns the seconds that took.
  virtual double prepare() = 0;

  /// The seconds of one call from host memory to host memory, on the original inputs.
  virtual double time_afresh(std::optional<Transfer> transfer) = 0;

  /// The same on poisoned outputs. Throws, naming the cause, if its result is wrong.
  virtual double verify(std::optional<Transfer> transfer, std::byte poison,
                        const OnResults& on_results) = 0;

  /// Throws if it queues work that the timers would miss. The trial is spent either way, since the
  /// variant believes that work has run which has not.
  virtual void require_one_stream() {}

  /// A GPU's `total` spans that many `calls`, each waited for, between one upload and one download.
  virtual Measurement measure(Timer timer, std::optional<Transfer> transfer,
                              const Sampling& sampling, std::size_t calls) = 0;

  /// How many times faster it is on what its own calls left than on its input. Empty unless that
  /// differs clearly from 1.
  virtual std::optional<double> speedup_on_reused_input(double /*call_seconds*/) {
    return std::nullopt;
  }

  /// Once it is verified: all that its rows have in common. Throws if it should have none.
  virtual Row describe() = 0;

  [[nodiscard]] virtual int threads() const = 0;
  [[nodiscard]] virtual std::optional<Planning> planning() const { return std::nullopt; }

  /// The thread count of `openmp-tuned`, or the way of `staged`, once it is chosen.
  [[nodiscard]] virtual std::optional<Tuning> tuning() const { return std::nullopt; }
  [[nodiscard]] virtual double tuning_seconds() const { return 0; }
};

/// Holds one case's inputs and expected result, and must outlive the trials that it makes.
using MakeTrial = std::function<std::unique_ptr<Trial>(const Variant&)>;

class Subject {
 public:
  Subject() = default;
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject() = default;

  /// The variants, with their roles and capabilities. Throws InputError, naming the mistake.
  [[nodiscard]] virtual Declaration declare(const Implementation& implementation,
                                            Problem& problem) const = 0;

  /// What is timed of a GPU variant with this transfer mode, or with none. Empty if it has no such
  /// call.
  [[nodiscard]] virtual std::vector<Timer> timers_for(const Case& instance, const Variant& variant,
                                                      std::optional<Transfer> transfer) const = 0;

  /// Of the host's memory, before any variant takes its own.
  [[nodiscard]] virtual double bytes_needed(const Case& instance) const = 0;

  /// The arguments must outlive the result.
  [[nodiscard]] virtual MakeTrial make_inputs(const Case& instance,
                                              const Environment& environment) const = 0;
};

/// The subject of every workload that names no other.
const Subject& declared_workloads();

/// Runs `work` as the reference variant, on behalf of `verified`, and blames any error on it.
void run_as_reference(const Case& instance, const Variant& verified, const Environment& environment,
                      const std::function<void(const Variant& reference)>& work);

/// The error of each variant that cannot be verified, because the reference variant failed.
std::runtime_error failure_of_reference(const std::string& variant, const std::string& reason);

}  // namespace gpubench
