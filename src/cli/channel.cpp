#include "src/cli/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <new>
#include <system_error>
#include <utility>

namespace gpubench {

struct Channel::Shared {
  std::atomic<std::uint64_t> steps = 0;
  std::atomic<std::size_t> running_size = 0;
  std::atomic<std::size_t> point_bytes = 0;
  std::array<char, std::size_t{64} << 10> point{};
};

Channel::Channel() {
  std::array<int, 2> ends{};
  void* const page =  // NOLINT(misc-const-correctness): it is written to

      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  shared_ = new (page) Shared;
  receiving_end_ = ends[0];
  sending_end_ = ends[1];
}

Channel::~Channel() {
  close_sending_end();
  close(receiving_end_);
  munmap(shared_, sizeof(Shared));
}

void Channel::close_sending_end() {
  if (sending_end_ >= 0) close(std::exchange(sending_end_, -1));
}

void Channel::send(const Message& message) {
  ++shared_->steps;
  if (std::holds_alternative<Progress>(message)) shared_->point_bytes = 0;
  Bytes frame = encode(message);
  const std::size_t length = frame.size();
  frame.insert(0, sizeof(length), '\0');
  std::memcpy(frame.data(), &length, sizeof(length));
  for (std::string_view rest(frame); !rest.empty();) {
    const ssize_t written = write(sending_end_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot reach the supervisor");
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void Channel::set_point(const PointId* point) {
  ++shared_->steps;
  shared_->running_size = point == nullptr ? 0 : point->size;
  if (point == nullptr) return;
  const Bytes bytes = encode(*point);
  shared_->point_bytes = 0;
  if (bytes.size() > shared_->point.size()) return;
  std::ranges::copy(bytes, shared_->point.begin());
  shared_->point_bytes = bytes.size();
}

std::vector<Message> Channel::receive(double seconds) {
  pollfd end{.fd = receiving_end_, .events = POLLIN, .revents = 0};
  std::array<char, 4096> part{};
  for (int wait = static_cast<int>(1000 * seconds); poll(&end, 1, wait) > 0; wait = 0) {
    const ssize_t count = read(receiving_end_, part.data(), part.size());
    if (count <= 0) break;
    unread_.append(part.data(), count);
  }
  std::vector<Message> messages;
  std::string_view rest(unread_);
  for (std::size_t length = 0; rest.size() >= sizeof(length);) {
    std::memcpy(&length, rest.data(), sizeof(length));
    if (rest.size() - sizeof(length) < length) break;
    messages.push_back(decode_message(rest.substr(sizeof(length), length)));
    rest.remove_prefix(sizeof(length) + length);
  }
  unread_.erase(0, unread_.size() - rest.size());
  return messages;
}

std::uint64_t Channel::steps() const { return shared_->steps; }

std::size_t Channel::running_size() const { return shared_->running_size; }

std::optional<PointId> Channel::last_point() const {
  const std::size_t count = shared_->point_bytes;
  if (count == 0 || count > shared_->point.size()) return std::nullopt;
  return decode_point({shared_->point.data(), count});
}

}  // namespace gpubench
