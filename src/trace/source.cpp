#include "src/trace/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "src/host/child.hpp"
#include "src/io/pattern.hpp"
#include "src/io/strings.hpp"
#include "src/trace/adder.hpp"

namespace gpubench::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t addresses_in_a_command = 4000;
constexpr std::size_t longest_line = 400;

struct Frame {
  std::string file;
  std::uint64_t number = 0;  ///< a line, or an address
  std::string function{};

  auto operator<=>(const Frame&) const = default;
};

std::vector<Frame> frames_in(std::string_view text) {
  std::vector<Frame> frames;
  for (std::size_t end = 0; (end = text.find('\0')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    std::uint64_t number = 0;
    const char* const last = text.data() + end;
    const char* const space = std::from_chars(last - end, last, number).ptr;
    if (space != last) frames.push_back({{space + 1, last}, number});
  }
  return frames;
}

/// For each address, its line and then those that it was inlined into.
using Lines = std::map<Frame, std::vector<Frame>>;

void look_up(const std::string& binary, const std::vector<std::string>& addresses, Lines& lines) {
  std::vector<std::string> command{"addr2line", "-a", "-f", "-i", "-C", "-e", binary};
  command.insert(command.end(), addresses.begin(), addresses.end());
  std::istringstream answer(output_of(command));
  std::vector<Frame>* found = nullptr;
  for (std::string function, where; std::getline(answer, function);) {
    if (function.starts_with("0x")) {
      found = &lines[{binary, std::stoull(function, nullptr, 16)}];
    } else if (found != nullptr && std::getline(answer, where)) {
      const std::size_t colon = where.rfind(':');
      found->push_back({where.substr(0, colon), std::strtoull(&where[colon + 1], nullptr, 10),
                        function == "??" ? "" : function});
    }
  }
}

Lines lines_of(const std::map<std::string, std::set<std::uint64_t>>& wanted) {
  Lines lines;
  for (const auto& [binary, addresses] : wanted) {
    std::vector<std::string> some;
    for (const std::uint64_t address : addresses) {
      some.push_back(fmt::format("{:x}", address));
      if (some.size() == addresses_in_a_command || address == *addresses.rbegin())
        look_up(binary, std::exchange(some, {}), lines);
    }
  }
  return lines;
}

/// Not the compiler's, nor a header of the system or of CUDA.
bool is_users(const Frame& frame) {
  static const Pattern others(
      R"(^/usr/(local/)?(include|lib)/|/include/(c\+\+|cccl|crt|cub|thrust|cuda)/|/include/cuda_\w+\.h|/cuda[^/]*/(bin/\.\./)?(targets|include)/|\.stub\.c$|^\?)",
      "others' files");
  return frame.number > 0 && !others.is_in(frame.file);
}

/// The user's lines, the innermost first; or else the functions that the user may have written.
/// A kernel's own name stands for the function that nvcc makes to launch it.
std::vector<Place> own_places(const std::vector<Frame>& frames,
                              const std::set<std::string>& kernels) {
  std::vector<Place> lines;
  std::vector<Place> functions;
  for (const Frame& frame : frames) {
    const std::string name = bare_name(frame.function);
    const auto has_start = [&](const char* start) {
      return frame.function.starts_with(start) || name.starts_with(start);
    };
    if (kernels.contains(name)) continue;
    if (is_users(frame)) {
      lines.push_back({frame.file, frame.number});
    } else if (!name.empty() &&
               std::ranges::none_of(std::array{"_", "cuda", "libcudart", "std::"}, has_start)) {
      functions.push_back({.code = name});
    }
  }
  return lines.empty() ? functions : lines;
}

/// Whether a clock that is read on `line` is only ever subtracted, going by the name that holds it.
bool only_starts_timing(const std::string& line, const std::vector<std::string>& source) {
  const std::string name = first_group_in(line, R"((\w+)\s*=[^-]*$|&\s*(\w+))");
  if (name.empty()) return false;
  const Pattern subtracted_from(R"(\b)" + name + R"((\.\w+)?\s*-[^>])", name);
  const Pattern subtracted(R"(-\s*(\w+(\.|->))?)" + name + R"(\b)", name);
  bool is_subtracted = false;
  for (const std::string& one : source) {
    if (one.size() > longest_line || one.find(name) == std::string::npos) continue;
    if (subtracted_from.is_in(one)) return false;
    is_subtracted |= subtracted.is_in(one);
  }
  return is_subtracted;
}

class Sources {
 public:
  /// Adds the line's text, and makes the path short.
  void complete(Place& place, bool reads_clock) {
    if (place.line == 0) return;
    const auto [entry, is_new] = files_.try_emplace(place.file);
    std::vector<std::string>& lines = entry->second;
    std::error_code unreadable;
    if (is_new && fs::is_regular_file(place.file, unreadable)) {
      std::string text = (std::ostringstream() << std::ifstream(place.file).rdbuf()).str();
      if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
      lines = split(text, '\n');
    }
    if (place.line <= lines.size()) place.code = lines[place.line - 1].substr(0, longest_line);
    if (reads_clock && only_starts_timing(place.code, lines))
      place.reading = Reading::only_starts_timing;
    const fs::path whole = fs::path(place.file).lexically_normal();
    const fs::path relative = whole.lexically_relative(fs::current_path(unreadable));
    place.file = relative.empty() || *relative.begin() == ".." ? whole : relative;
  }

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace

void Stacks::add(const Event& event) {
  if (event.kind == Kind::clock) clock_sites_.insert(event.site);
  if (event.kind == Kind::call && event.is(Call::launch)) kernels_.insert(event.name);
  if (event.kind != Kind::stack) return;
  Stack& stack = stacks_[event.name];
  stack.language = static_cast<Language>(event.detail);
  stack.frames += piece_in(event);
}

std::map<TextId, Place> Stacks::places(const std::function<std::string(TextId)>& text) const {
  std::map<std::string, std::set<std::uint64_t>> addresses;
  for (const auto& [site, stack] : stacks_) {
    if (stack.language != Language::native) continue;
    for (const Frame& frame : frames_in(stack.frames)) addresses[frame.file].insert(frame.number);
  }
  Lines lines = lines_of(addresses);
  std::set<std::string> kernels;
  for (const TextId name : kernels_) kernels.insert(bare_name(text(name)));

  Sources sources;
  std::map<TextId, Place> all;
  for (const auto& [site, stack] : stacks_) {
    std::vector<Frame> inlined;
    std::vector<Place> own;
    for (const Frame& frame : frames_in(stack.frames)) {
      if (stack.language == Language::python) {
        own.push_back({.file = frame.file, .line = frame.number, .language = Language::python});
      } else {
        inlined.insert(inlined.end(), lines[frame].begin(), lines[frame].end());
      }
    }
    if (!inlined.empty()) own = own_places(inlined, kernels);
    const bool reads_clock = clock_sites_.contains(site);
    own.resize(std::min<std::size_t>(own.size(), reads_clock ? 2 : 1));
    for (Place& place : own) {
      // In a binary with lines, code without them is a library's that was linked in.
      if (reads_clock && !inlined.empty() && inlined[0].number == 0 && place.line > 0)
        place.reading = Reading::not_the_programs;
      sources.complete(place, reads_clock);
      all[&place == own.data() ? site : caller_of(site)] = place;
    }
  }
  return all;
}

}  // namespace gpubench::trace
