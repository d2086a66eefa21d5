#include <utility>

#include "src/host/threads.hpp"
#include "src/measure/preflight.hpp"
#include "src/measure/sampler.hpp"
#include "src/measure/trial.hpp"

namespace gpubench {
namespace {

class CpuTrial final : public Trial {
 public:
  CpuTrial(const Variant& variant, const CaseData& data, const Environment& environment)
      : Trial(environment),
        variant_(&variant),
        data_(&data),
        bytes_held_(CaseData::bytes_needed(data.subject())),
        threads_(threads_for(variant, environment)),
        uses_other_pool_(threads_ > 1 && variant.library != nullptr &&
                         load(*variant.library).has_own_threads) {}

  ~CpuTrial() override {
    if (uses_other_pool_) wait_for_threads_to_sleep();
  }

  double prepare() override {
    spread_threads(uses_other_pool_ ? 1 : threads_);  // a planner measures too
    const TeamSize team(threads_);
    return seconds_for(environment().clock, [&] { call_ = variant_->prepare(*this); });
  }

  Run run_afresh(std::optional<Transfer> /*transfer*/, std::byte poison) override {
    data_->reset(arrays(), poison);
    if (uses_other_pool_) stop_openmp_threads();
    const TeamSize team(threads_);
    const double seconds = seconds_for(environment().clock, call_);
    require_intact();
    return {arrays(), seconds};
  }

  Measurement measure(Timer /*timer*/, std::optional<Transfer> /*transfer*/,
                      const Sampling& sampling, std::size_t /*calls*/) override {
    const bool restores = data_->subject().declared.consumes_input;
    const bool evicts = environment().cache == Cache::cold;
    const Call before = [&] {
      const TeamSize team(uses_other_pool_ ? 1 : threads_);
      if (restores) data_->reset(arrays(), std::byte{0});
      if (evicts) evict();
    };
    if (uses_other_pool_) stop_openmp_threads();
    spread_threads(uses_other_pool_ ? 1 : threads_);
    const TeamSize team(threads_);
    const Measurement measured =
        sample(host_probe(environment().clock, call_, restores || evicts ? before : nullptr),
               sampling, environment().clock);
    require_intact();
    return measured;
  }

  [[nodiscard]] int threads() const override { return threads_; }
  [[nodiscard]] Stream stream() const override { return nullptr; }

  Call in_bounded_launches(std::size_t pieces, LaunchPieces launch) override {
    return [pieces, launch = std::move(launch)] { launch(0, pieces); };
  }

 private:
  [[nodiscard]] const Arrays& arrays() const override { return data_->working(); }

  std::span<std::byte> allocate_scratch(std::size_t bytes) override {
    bytes_held_ += static_cast<double>(bytes);
    require_host_memory(bytes_held_, environment());
    return scratch_.emplace_back(owned_.allocate_scratch(Place::pageable, bytes));
  }

  void require_intact() const {
    data_->require_intact();
    owned_.require_intact();
  }

  void evict() const {
    for (const auto array : arrays().all()) evict_from_host_caches(array);
    for (const auto array : scratch_) evict_from_host_caches(array);
  }

  const Variant* variant_;
  const CaseData* data_;
  double bytes_held_;
  int threads_;
  bool uses_other_pool_;
  GuardedMemory owned_{environment()};
  std::vector<std::span<std::byte>> scratch_;
  Call call_;
};

}  // namespace

std::unique_ptr<Trial> make_cpu_trial(const Variant& variant, const CaseData& data,
                                      const Environment& environment) {
  return std::make_unique<CpuTrial>(variant, data, environment);
}

}  // namespace gpubench
