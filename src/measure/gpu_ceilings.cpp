#include <algorithm>
#include <bit>

#include "src/measure/sampler.hpp"

namespace gpubench {
namespace {

using enum Ceiling;
using Bytes = std::span<std::byte>;

constexpr std::size_t device_bytes = std::size_t{2} << 30;

class GpuCeilings {
 public:
  GpuCeilings(const std::set<Ceiling>& wanted, const Environment& environment,
              const OnCeiling& found)
      : wanted_(&wanted), environment_(&environment), gpu_(environment.gpu), found_(&found) {}

  void measure() {
    launches();
    arithmetic(gpu_f32, Arithmetic::f32);
    arithmetic(gpu_f64, Arithmetic::f64);
    arithmetic(gpu_i32, Arithmetic::i32);
    arithmetic(gpu_i64, Arithmetic::i64);
    try {
      device_memory();
    } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): those ceilings are left out
    }
    // Last, as they can reach the power limit, which lowers the clock for a third of a second.
    arithmetic(gpu_f64_tensor, Arithmetic::f64_tensor);
    arithmetic(gpu_tf32, Arithmetic::tf32);
    arithmetic(gpu_f16, Arithmetic::f16);
    arithmetic(gpu_bf16, Arithmetic::bf16);
  }

 private:
  /// On the device's clock: a latency if `amount` is 0, and otherwise a rate.
  void queued(Ceiling ceiling, double amount, const Call& queue) const {
    if (!wanted_->contains(ceiling)) return;
    EventTimer events(*gpu_, true);
    const double seconds = median_seconds(events.probe(queue), environment_->clock);
    (*found_)(ceiling, amount == 0 ? seconds : amount / seconds);
  }

  void launches() const {
    queued(queued_kernel, 0, [&] { gpu_->launch_empty_kernel(); });
    if (!wanted_->contains(launch)) return;
    const Call once = [&] {
      gpu_->launch_empty_kernel();
      gpu_->synchronize();
    };
    (*found_)(launch, median_seconds(host_probe(environment_->clock, once), environment_->clock));
  }

  void arithmetic(Ceiling ceiling, Arithmetic units) const {
    if (!wanted_->contains(ceiling)) return;
    const double flops = gpu_->saturate(units);
    gpu_->synchronize();
    if (flops > 0) queued(ceiling, flops, [&] { gpu_->saturate(units); });
  }

  void device_memory() const {
    if (wanted_->lower_bound(gpu_read) == wanted_->upper_bound(gpu_latency)) return;
    const double room = std::min<double>(device_bytes, free_gpu_memory(*environment_) / 2);
    const std::size_t half = static_cast<std::size_t>(room) / 2 / 4096 * 4096;
    if (half < 2 * gpu_->info().cache_bytes) return;
    const Memory memory = gpu_->allocate(2 * half);
    const Bytes all = memory.bytes();
    gpu_->fill(all, std::byte{0x5a});
    queued(gpu_read, static_cast<double>(all.size()), [&] { gpu_->read(all); });
    queued(gpu_copy, static_cast<double>(all.size()),
           [&] { gpu_->copy(all.first(half), all.last(half)); });
    if (!wanted_->contains(gpu_latency)) return;
    const Bytes zeros = all.first(std::bit_floor(half));
    gpu_->fill(zeros, std::byte{0});
    EventTimer events(*gpu_, true);
    const Call chase = [&] { gpu_->chase(zeros, chased_loads); };
    (*found_)(gpu_latency, median_seconds(events.probe(chase), environment_->clock) / chased_loads);
  }

  const std::set<Ceiling>* wanted_;
  const Environment* environment_;
  Device* gpu_;
  const OnCeiling* found_;
};

}  // namespace

void measure_gpu_ceilings(const std::set<Ceiling>& wanted, const Environment& environment,
                          const OnCeiling& found) {
  GpuCeilings(wanted, environment, found).measure();
  // Copies hardly depend on the clock, and give it time to recover before the first row.
  measure_copy_ceilings(wanted, environment, found);
}

}  // namespace gpubench
