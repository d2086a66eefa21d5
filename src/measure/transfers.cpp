#include "src/measure/queueing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/plan/case.hpp"

namespace gpubench {
namespace {

constexpr std::size_t everything = SIZE_MAX;
constexpr std::size_t chunk_alignment = 4096;  // elements

// A pipeline loses one chunk's time to fill, and some overhead on each chunk, which is about what
// copying this many bytes takes. The sum is least at the square root of the ratio.
constexpr double overhead_bytes = 500e3;

}  // namespace

Transfers::Transfers(Device& gpu, const std::vector<BufferSpec>& buffers, Arrays host,
                     Arrays device)
    : gpu_(&gpu), buffers_(&buffers), host_(std::move(host)), device_(std::move(device)) {}

void Transfers::move(Way way, std::size_t index, std::size_t begin, std::size_t end,
                     Lane lane) const {
  const BufferSpec& buffer = (*buffers_)[index];
  if (!(way == Way::up ? is_read(buffer) : is_written(buffer)) || begin >= buffer.size) return;
  const std::size_t element = element_bytes(buffer);
  const auto part = [&](const Arrays& arrays) {
    return arrays.bytes(index).first(std::min(end, buffer.size) * element).subspan(begin * element);
  };
  if (part(host_).data() == part(device_).data()) return;
  if (way == Way::up) {
    gpu_->upload(part(device_), part(host_), lane);
  } else {
    gpu_->download(part(host_), part(device_), lane);
  }
}

void Transfers::move_all(Way way, bool streamed, std::size_t begin, std::size_t end,
                         Lane lane) const {
  for (std::size_t index = 0; index < buffers_->size(); ++index) {
    if ((*buffers_)[index].is_streamed == streamed) move(way, index, begin, end, lane);
  }
}

void Transfers::move_whole(Way way) const {
  for (std::size_t index = 0; index < buffers_->size(); ++index)
    move(way, index, 0, everything, Lane::main);
}

void Transfers::upload() const { move_whole(Way::up); }
void Transfers::download() const { move_whole(Way::down); }

void Transfers::overlap(const LaunchPieces& compute, std::size_t fewest_chunks) const {
  std::size_t length = 0;
  std::size_t bytes = 0;
  for (const BufferSpec& buffer : *buffers_) {
    if (!buffer.is_streamed) continue;
    length = std::max(length, buffer.size);
    bytes = std::max(bytes, bytes_of(buffer));
  }
  const auto best_chunks =
      static_cast<std::size_t>(std::sqrt(static_cast<double>(bytes) / overhead_bytes));
  const std::size_t chunks = std::max({best_chunks, fewest_chunks, std::size_t{1}});
  const std::size_t step = ((length / chunks / chunk_alignment) + 1) * chunk_alignment;
  if (step >= length) {
    upload();
    compute(0, length);
    download();
    return;
  }

  move_all(Way::up, false, 0, everything, Lane::main);
  for (std::size_t begin = 0; begin < length; begin += step) {
    const std::size_t end = std::min(begin + step, length);
    move_all(Way::up, true, begin, end, Lane::upload);
    gpu_->order(Lane::upload, Lane::main);
    compute(begin, end);
    gpu_->order(Lane::main, Lane::download);
    move_all(Way::down, true, begin, end, Lane::download);
  }
  move_all(Way::down, false, 0, everything, Lane::main);
  gpu_->order(Lane::download, Lane::main);
}

}  // namespace gpubench
