// The GPU as the harness sees it. Calls throw DeviceError, and allocations OutOfMemory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>

#include "gpubench/stream.hpp"
#include "src/gpu/arithmetic.hpp"
#include "src/host/memory.hpp"
#include "src/model/results.hpp"

namespace gpubench {

/// Whether the stream is held back until all the work to be timed has been queued.
enum class Hold : std::uint8_t { no, yes };

/// Work in one lane runs in order; lanes run together. `main` is the stream that variants get.
enum class Lane : std::uint8_t { main, upload, download };

/// `cut_short` if the work failed, as it does if it waits for the device.
enum class Capture : std::uint8_t { complete, left_a_fork, cut_short };

/// The copies of --transfer=staged. They take OpenMP's default team.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  virtual ~Staging() = default;

  /// As StagedCopier's, between ordinary memory and the GPU.
  virtual void upload(std::span<std::byte> to, std::span<const std::byte> from, Lane lane,
                      std::size_t bytes_of_array) = 0;
  virtual void start_download(std::span<std::byte> to, std::span<const std::byte> from,
                              Lane lane) = 0;
  virtual void finish_downloads() = 0;
  [[nodiscard]] virtual std::size_t slot_bytes() const = 0;

  /// Between ordinary memory and a mapped buffer.
  virtual void copy_to_buffer(std::span<std::byte> to, std::span<const std::byte> from) = 0;
  virtual void copy_from_buffer(std::span<std::byte> to, std::span<const std::byte> from) = 0;

  /// Between pinned memory and the GPU, in the main lane. Both begin on 16-byte boundaries.
  virtual void copy_by_kernel(std::span<std::byte> to, std::span<const std::byte> from) = 0;

  /// How many threads the host's part of such a copy takes.
  [[nodiscard]] virtual int threads_for(std::size_t bytes) const = 0;
};

/// All that a run needs of a GPU whose work is queued by a function's own library.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual const GpuInfo& info() const = 0;

  /// Its clocks and link just now.
  virtual GpuState state() = 0;

  /// What is slowing the GPU just now. Takes a few milliseconds.
  virtual std::set<Disturbance> disturbances() = 0;

  /// Each call of the result briefly loads the clocks and the link, and waits.
  virtual std::function<void()> waking_work() = 0;

  /// After an error: whether the device still works. Some errors last until the process ends.
  virtual bool recover() = 0;
};

/// And what it needs for variants that a workload declared.
class Device : public Gpu {
 public:
  std::function<void()> waking_work() final;

  [[nodiscard]] virtual Stream stream() const = 0;
  [[nodiscard]] virtual std::size_t free_memory() const = 0;
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual Memory allocate_pinned(std::size_t bytes) = 0;

  /// The first call makes its slots. Null if their memory cannot be pinned.
  virtual Staging* staging() = 0;

  /// These queue their work, in the main lane unless one is named.
  virtual void upload(std::span<std::byte> to, std::span<const std::byte> from, Lane lane) = 0;
  virtual void download(std::span<std::byte> to, std::span<const std::byte> from, Lane lane) = 0;
  virtual void copy(std::span<std::byte> to, std::span<const std::byte> from) = 0;
  virtual void fill(std::span<std::byte> bytes, std::byte value) = 0;
  virtual void read(std::span<const std::byte> bytes) = 0;
  virtual void launch_empty_kernel() = 0;
  virtual void evict_cache() = 0;

  /// Queues `steps` dependent loads of one thread, at places that earlier calls have not cached.
  /// `bytes` are all zero, and a power of two.
  virtual void chase(std::span<const std::byte> bytes, std::size_t steps) = 0;

  /// Queues nothing but multiply-adds, and returns their operations: 0 if the GPU lacks the units.
  virtual double saturate(Arithmetic arithmetic) = 0;

  /// Makes what comes next in `later` wait for all that is now in `earlier`.
  virtual void order(Lane earlier, Lane later) = 0;

  /// Waits for the main lane.
  virtual void synchronize() = 0;

  /// Seconds on the device's clock for what `queue_work` queues. Empty if a hold timed out,
  /// as it does when `queue_work` waits for the device.
  virtual std::optional<double> time(const std::function<void()>& queue_work, Hold hold) = 0;

  /// As synchronize(), but also waits for streams that are none of the lanes.
  virtual void synchronize_all() = 0;

  /// Calls `queue_work`, but drops what it queues in the main lane, or after that lane's work. So
  /// only work that strayed to another stream has any effect.
  virtual Capture capture(const std::function<void()>& queue_work) = 0;

  /// Names what happens between the two for a profiler. They nest.
  virtual void begin_range(const std::string& /*name*/) {}
  virtual void end_range() {}
};

/// Says why there is no GPU to use, and what would help.
class GpuUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* no_driver_installed = "no NVIDIA driver is installed";
inline constexpr const char* no_gpu_in_view =
    "the NVIDIA driver shows none; check nvidia-smi and CUDA_VISIBLE_DEVICES";

/// Throws GpuUnavailable, or InputError if there are GPUs but none with this index.
/// CMake links the CUDA version or the one that always throws.
std::unique_ptr<Device> open_gpu(int index);

/// Which of the two it linked.
bool has_cuda();

/// As "580.65.06", or "unknown".
std::string driver_release();

/// Whether CUDA_LAUNCH_BLOCKING is set.
bool launches_block();

// These take CUDA's own numbers for its versions, as 12040, and a compute capability as 61.
std::string cuda_version(int code);
std::string advice_for_old_driver(int driver, int runtime);
std::string advice_for_missing_kernels(const std::string& name, int capability, int runtime);

/// NVIDIA's management library, loaded at run time: some installs have neither it nor its header.
class Nvml {
 public:
  /// `library` differs in tests.
  explicit Nvml(const std::string& bus_address, const char* library = "libnvidia-ml.so.1");

  /// Why the GPU's clocks are held down now. Empty without the library.
  [[nodiscard]] std::set<Disturbance> throttling() const;

  [[nodiscard]] GpuState state() const;

 private:
  /// 0 if the library, the function or the answer is missing.
  template <class Answer, class... Question>
  Answer ask(const char* function, Question... question) const;

  void* library_;
  void* device_ = nullptr;
};

}  // namespace gpubench
