// The subject that declares its arrays, so that the harness makes, guards and compares them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/measure/sampler.hpp"
#include "src/subjects/guarded_memory.hpp"
#include "src/subjects/subject.hpp"

namespace gpubench {

/// A case's arrays in pageable host memory, shared by its variants.
class CaseData {
 public:
  /// While this lives, reset() gives these inputs in place of the originals.
  class Start {
   public:
    Start(CaseData& data, const Arrays& inputs) : data_(&data) { data.start_ = &inputs; }
    Start(const Start&) = delete;
    Start& operator=(const Start&) = delete;
    ~Start() { data_->start_ = nullptr; }

   private:
    CaseData* data_;
  };

  /// `instance` must outlive this.
  CaseData(const Case& instance, const Environment& environment);

  [[nodiscard]] const Case& instance() const { return *instance_; }

  [[nodiscard]] const Arrays& originals() const { return originals_; }

  /// The inputs themselves, and a working array for each output and in-out buffer.
  [[nodiscard]] const Arrays& working() const { return working_; }

  /// Gives `arrays` the original inputs, and fills their outputs with `poison`.
  void reset(const Arrays& arrays, std::byte poison) const;

  /// Throws if something has written outside an array.
  void require_intact() const { owned_.require_intact(); }

  Check check;  ///< empty until a variant is verified

 private:
  const Case* instance_;
  GuardedMemory owned_;
  Arrays originals_;
  Arrays working_;
  const Arrays* start_ = nullptr;
};

/// Where a call queues its work. One that waits for the device is timed whole, wherever that is.
enum class StreamUse : std::uint8_t { in_order, strays, forks_and_leaves };

/// A variant prepares with this.
class DeclaredTrial : public Trial, public Context {
 public:
  struct Run {
    Arrays results;  ///< in host memory
    double seconds;
    std::optional<Way> way{};  ///< that `staged` took
  };

  /// The arguments must outlive the trial.
  DeclaredTrial(const Variant& variant, CaseData& data, const Environment& environment)
      : variant_(&variant),
        data_(&data),
        environment_(&environment),
        restores_input_(data.instance().declared.consumes_input) {}

  /// One call from host memory to host memory, on the original inputs and poisoned outputs. Like
  /// measure(), it ends by checking the guard zones, outside the timer, and throws if one is hit.
  virtual Run run_afresh(std::optional<Transfer> transfer, std::byte poison) = 0;

  double time_afresh(std::optional<Transfer> transfer) final {
    return run_afresh(transfer, poisons[0]).seconds;
  }
  double verify(std::optional<Transfer> transfer, std::byte poison,
                const OnResults& on_results) final;
  void require_one_stream() final;
  std::optional<double> speedup_on_reused_input(double call_seconds) final;
  Row describe() final;

  void restore_input(bool restores) final { restores_input_ = restores; }
  void tune_among(const std::vector<Tuning>& choices) final { to_try_ = choices; }
  [[nodiscard]] std::optional<Planning> planning() const final { return planning_; }
  [[nodiscard]] double tuning_seconds() const final { return tuning_seconds_; }

  /// As run_afresh(), but the whole GPU is waited for before and after the call. Empty where there
  /// are no copies for the call to be out of order with.
  virtual std::optional<Arrays> run_fenced(std::optional<Transfer> /*transfer*/) {
    return std::nullopt;
  }

  /// Makes a call of which the work on the context's stream is dropped.
  virtual StreamUse capture() { return StreamUse::in_order; }

 protected:
  [[nodiscard]] const Variant& variant() const { return *variant_; }
  [[nodiscard]] const CaseData& data() const { return *data_; }
  [[nodiscard]] const Environment& environment() const { return *environment_; }
  [[nodiscard]] const std::vector<Tuning>& to_try() const { return to_try_; }
  [[nodiscard]] bool restores_input() const { return restores_input_; }

  /// fastest_of(), within a quarter of --max-time.
  std::vector<std::size_t> tune(std::size_t count,
                                const std::function<double(std::size_t)>& seconds_of) {
    const Clock& clock = environment_->clock;
    std::vector<std::size_t> fastest;
    tuning_seconds_ = seconds_for(
        clock, [&] { fastest = fastest_of(count, seconds_of, environment_->max_time / 4, clock); });
    return fastest;
  }

  /// For the plans that follow. At first it is half of --max-time.
  void allow_planning(double seconds) { planning_allowed_ = seconds; }

 private:
  void time_planning(const std::function<void(double seconds)>& plan) final {
    const double allowed = planning_allowed_;
    const double seconds = seconds_for(environment_->clock, [&] { plan(allowed); });
    const bool searches = stream() == nullptr;  // no GPU library has a time limit to run into
    planning_ = {seconds, searches && seconds >= allowed};
  }

  const Variant* variant_;
  Check own_check_;  ///< in place of the one that the case's variants share
  CaseData* data_;
  const Environment* environment_;
  bool restores_input_;
  double unused_output_bytes_ = 0;  ///< beyond the lengths that the calls gave
  double planning_allowed_ = environment_->max_time / 2;
  std::optional<Planning> planning_;
  std::vector<Tuning> to_try_;
  double tuning_seconds_ = 0;
};

std::unique_ptr<DeclaredTrial> make_cpu_trial(const Variant& variant, CaseData& data,
                                              const Environment& environment);
std::unique_ptr<DeclaredTrial> make_gpu_trial(const Variant& variant, CaseData& data,
                                              const Environment& environment);

/// Copies the written buffers of `expected`. Throws if they hold NaN or an infinity.
Check close_to(const Arrays& expected, const Declaration& declared);

}  // namespace gpubench
