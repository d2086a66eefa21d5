#include <algorithm>
#include <array>
#include <bit>

#include "src/measure/preflight.hpp"
#include "src/measure/sampler.hpp"

namespace gpubench {
namespace {

using enum Ceiling;
using Bytes = std::span<std::byte>;

constexpr std::size_t latency_bytes = 8;
constexpr std::size_t trip_bytes = 4096;
constexpr std::size_t trip_kernel_bytes = 64 << 20;
constexpr std::size_t pinning_bytes = 64 << 20;
constexpr std::size_t transfer_bytes = pageable_steps.back().bytes;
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
    arithmetic(gpu_f64_tensor, Arithmetic::f64_tensor);
    arithmetic(gpu_i32, Arithmetic::i32);
    arithmetic(gpu_i64, Arithmetic::i64);
    for (const auto part : {&GpuCeilings::device_memory, &GpuCeilings::pinned_copies,
                            &GpuCeilings::pageable_copies}) {
      try {
        (this->*part)();
      } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): those ceilings are left out
      }
    }
  }

 private:
  [[nodiscard]] bool wants_any(std::initializer_list<Ceiling> ceilings) const {
    return std::ranges::any_of(ceilings, [&](Ceiling one) { return wanted_->contains(one); });
  }

  [[nodiscard]] bool copies_fit() const {
    return (gpu_->info().shares_host_memory ? 2 : 1) * transfer_bytes <= environment_->max_memory;
  }

  /// On the device's clock: a latency if `amount` is 0, and otherwise a rate.
  void queued(Ceiling ceiling, double amount, const Call& queue, bool may_hold = true) const {
    if (!wanted_->contains(ceiling)) return;
    EventTimer events(*gpu_, may_hold);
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
    if (!wants_any({gpu_read, gpu_copy, gpu_latency})) return;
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

  /// `ceilings` are the latency and bandwidth of uploads, then of downloads.
  void copies(Bytes host, Bytes device, std::array<Ceiling, 4> ceilings, bool is_pinned) const {
    const auto up = [&](std::size_t size) {
      gpu_->upload(device.first(size), host.first(size), Lane::main);
    };
    const auto down = [&](std::size_t size) {
      gpu_->download(host.first(size), device.first(size), Lane::main);
    };
    fill_host(host, std::byte{0x5a});
    gpu_->fill(device, std::byte{0x5a});
    queued(ceilings[0], 0, [&] { up(latency_bytes); }, is_pinned);
    queued(ceilings[1], transfer_bytes, [&] { up(transfer_bytes); }, is_pinned);
    queued(ceilings[2], 0, [&] { down(latency_bytes); }, is_pinned);
    queued(ceilings[3], transfer_bytes, [&] { down(transfer_bytes); }, is_pinned);
  }

  /// What an upload and a download add to a call, on the host's clock. The kernel between them
  /// lasts a while, since the engines hand over sooner after one that is done before it is awaited.
  [[nodiscard]] double trip(Bytes host, Bytes device, std::size_t up, std::size_t down) const {
    const auto seconds = [&](bool copies) {
      const Call once = [&] {
        if (copies) gpu_->upload(device.first(up), host.first(up), Lane::main);
        gpu_->read(device.first(trip_kernel_bytes));
        if (copies) gpu_->download(host.last(down), device.last(down), Lane::main);
        gpu_->synchronize();
      };
      return median_seconds(host_probe(environment_->clock, once), environment_->clock);
    };
    const double whole = seconds(true);
    return std::max(whole - seconds(false), whole / 100);
  }

  /// By what they add to a trip, since copies in a row would hide each other's staging.
  void short_pageable_copies(Bytes host, Bytes device) const {
    const double least = trip(host, device, trip_bytes, trip_bytes);
    (*found_)(trip_pageable, least);
    for (const auto& [bytes, upload, download] :
         std::span(pageable_steps).first(pageable_steps.size() - 1)) {
      for (const Ceiling way : {upload, download}) {
        const double seconds = trip(host, device, trip_bytes + (way == upload ? bytes : 0),
                                    trip_bytes + (way == download ? bytes : 0));
        (*found_)(way, static_cast<double>(bytes) / std::max(seconds - least, seconds / 100));
      }
    }
  }

  void pinned_copies() const {
    if (!copies_fit() || !wants_any({upload_latency_pinned, upload_pinned, download_latency_pinned,
                                     download_pinned, trip_pinned, both_ways, pinning})) {
      return;
    }
    if (wanted_->contains(pinning)) {
      const auto pin = [&](std::size_t) {
        Memory memory;  // freed outside the timer
        return seconds_for(environment_->clock,
                           [&] { memory = gpu_->allocate_pinned(pinning_bytes); });
      };
      (*found_)(pinning, pinning_bytes / median_seconds({pin, 1}, environment_->clock));
    }
    const Memory host = gpu_->allocate_pinned(transfer_bytes);
    const Memory device = gpu_->allocate(transfer_bytes);
    copies(host.bytes(), device.bytes(),
           {upload_latency_pinned, upload_pinned, download_latency_pinned, download_pinned}, true);
    if (wanted_->contains(trip_pinned)) {
      (*found_)(trip_pinned, trip(host.bytes(), device.bytes(), trip_bytes, trip_bytes));
    }
    queued(both_ways, transfer_bytes, [&] {
      constexpr std::size_t half = transfer_bytes / 2;
      gpu_->order(Lane::main, Lane::download);
      gpu_->upload(device.bytes().first(half), host.bytes().first(half), Lane::main);
      gpu_->download(host.bytes().last(half), device.bytes().last(half), Lane::download);
      gpu_->order(Lane::download, Lane::main);
    });
  }

  void pageable_copies() const {
    if (!copies_fit() ||
        !wants_any({upload_latency_pageable, upload_pageable, download_latency_pageable,
                    download_pageable, trip_pageable})) {
      return;
    }
    const Memory host = allocate_host(transfer_bytes);
    const Memory device = gpu_->allocate(transfer_bytes);
    copies(host.bytes(), device.bytes(),
           {upload_latency_pageable, upload_pageable, download_latency_pageable, download_pageable},
           false);
    if (wanted_->contains(trip_pageable)) short_pageable_copies(host.bytes(), device.bytes());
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
}

}  // namespace gpubench
