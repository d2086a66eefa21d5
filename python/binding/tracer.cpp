#include "python/binding/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "gpubench/errors.hpp"
#include "libraries/shared_library.hpp"
#include "python/binding/cupti_records.hpp"
#include "python/binding/driver.hpp"

namespace gpubench::python {
namespace {

using cupti::CopyKind;
using cupti::Kind;

constexpr std::array traced_kinds{Kind::copy, Kind::fill, Kind::kernel, Kind::wait};
constexpr std::size_t buffer_bytes = 4 << 20;

// CUPTI can start well and then report nothing, which must not pass for a function that does
// nothing. So each trace ends with a fill and a copy of this size, which must be seen.
constexpr std::size_t control_bytes = 1021;

/// CUPTI's callbacks take no argument of ours, and may come on its own thread.
struct Collected {
  std::mutex mutex;
  int (*next_record)(std::uint8_t*, std::size_t, void**) = nullptr;
  std::vector<cupti::Work> work;
  std::size_t waits = 0;
} collected;

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *size = *buffer == nullptr ? 0 : buffer_bytes;
  *most_records = 0;
}

void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t filled) {
  const std::scoped_lock lock(collected.mutex);
  for (void* record = nullptr; filled > 0 && collected.next_record(buffer, filled, &record) == 0;) {
    cupti::Wait head{};
    std::memcpy(&head, record, sizeof(head));
    if (head.kind == Kind::wait) {
      if (head.wait_kind != cupti::WaitKind::between_streams) ++collected.waits;
    } else if (std::ranges::count(traced_kinds, head.kind) > 0) {
      std::memcpy(&collected.work.emplace_back(), record, sizeof(cupti::Work));
    }
  }
  std::free(buffer);
}

void ignore_callback(void* /*user*/, int /*domain*/, std::uint32_t /*id*/, const void* /*data*/) {}

/// CUPTI is attached only while this lives, since even an idle one slows every launch.
class Attachment {
 public:
  explicit Attachment(const std::string& file) : library_(file) {
    collected.next_record =
        library_.get<int(std::uint8_t*, std::size_t, void**)>("cuptiActivityGetNextRecord");
    std::uint32_t version = 0;
    require_started(status_of("cuptiGetVersion", &version));
    if (version < cupti::version_of_cuda_12_6)  // with CUDA graphs, it crashes on a later attach
      throw Unavailable("tracing needs the CUPTI of CUDA 12.6 or later");
    collected.work.clear();
    collected.waits = 0;
    const int status =
        status_of("cuptiSubscribe", &subscriber_, &ignore_callback, static_cast<void*>(nullptr));
    if (status == cupti::has_other_subscriber) throw Unavailable("a profiler is using CUPTI");
    require_started(status);
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

  ~Attachment() {
    try {
      wait_for_gpu();
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the run sees it too
    }
    for (const Kind kind : traced_kinds) stop(kind);
    status_of("cuptiActivityFlushAll", cupti::flush_forced);
    status_of("cuptiUnsubscribe", subscriber_);
    status_of("cuptiFinalize");
  }

  void start() {
    require_started(status_of("cuptiActivityRegisterCallbacks", &give_buffer, &take_buffer));
    status_of("cuptiActivityEnableAllSyncRecords", std::uint8_t{0});  // a poll is no wait
    for (const Kind kind : traced_kinds) require_started(status_of("cuptiActivityEnable", kind));
  }

  void stop(Kind kind) { status_of("cuptiActivityDisable", kind); }

 private:
  template <class... Arguments>
  int status_of(const char* name, Arguments... arguments) {
    auto* const function = library_.find<int(Arguments...)>(name);
    return function == nullptr ? -1 : function(arguments...);
  }

  static void require_started(int status) {
    if (status != 0) throw Unavailable(fmt::format("CUPTI did not start (error {})", status));
  }

  libraries::SharedLibrary library_;
  void* subscriber_ = nullptr;
};

void remove_control(std::vector<cupti::Work>& all) {
  for (const Kind kind : {Kind::fill, Kind::copy}) {
    const auto control = std::find_if(all.rbegin(), all.rend(), [&](const cupti::Work& work) {
      return work.kind == kind && work.bytes == control_bytes;
    });
    if (control == all.rend()) throw Unavailable("CUPTI reports nothing of this GPU");
    all.erase(std::next(control).base());
  }
}

GpuTrace summed(std::vector<cupti::Work> all, std::size_t waits) {
  std::ranges::sort(all, {}, &cupti::Work::start);
  remove_control(all);
  GpuTrace trace{.waits = waits};
  std::uint64_t busy_until = 0;  // streams may overlap
  for (const cupti::Work& work : all) {
    if (work.kind == Kind::copy && work.copy_kind == CopyKind::within_host) continue;
    if (work.kind == Kind::kernel) {
      ++trace.kernels;
    } else if (work.kind == Kind::copy && work.copy_kind <= CopyKind::download_from_texture) {
      ++trace.copies;
      trace.copied_bytes += work.bytes;
      const bool blocks = (work.copy_flags & cupti::asynchronous_copy) == 0;
      if (blocks && work.copy_kind == CopyKind::download) ++trace.waits;
    } else {
      ++trace.fills_and_moves;
    }
    if (work.end <= busy_until) continue;
    trace.busy += 1e-9 * (work.end - std::max(work.start, busy_until));
    busy_until = work.end;
  }
  return trace;
}

}  // namespace

GpuTrace trace_call(const std::string& library, const Call& launch, const Call& wait) {
  {
    Attachment attachment(library);
    attachment.start();
    launch();
    attachment.stop(Kind::wait);
    wait();
    try {
      fill_and_download(control_bytes);
    } catch (const DeviceError& error) {  // which need not be this function's doing
      throw Unavailable(error.what());
    }
  }
  const std::scoped_lock lock(collected.mutex);
  return summed(std::move(collected.work), collected.waits);
}

}  // namespace gpubench::python
