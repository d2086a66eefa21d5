// Whether a declared variant is right and, if it is not, the likely cause.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "src/subjects/declared.hpp"

namespace gpubench {
namespace {

constexpr const char* use_the_stream =
    "pass the context's stream to every launch and copy, as in "
    "kernel<<<blocks, threads, 0, stream>>>";

std::vector<bool> still_poisoned(std::span<const std::byte> bytes, std::size_t element,
                                 std::byte poison) {
  std::vector<bool> found(bytes.size() / element);
  for (std::size_t k = 0; k < found.size(); ++k) {
    const auto count = std::ranges::count(bytes.subspan(k * element, element), poison);
    found[k] = std::cmp_equal(count, element);
  }
  return found;
}

/// With each output cut to the length that the call gave it. Throws if that is impossible.
DeclaredTrial::Run trimmed(DeclaredTrial::Run run, const Declaration& declared) {
  std::vector<std::span<std::byte>> arrays = run.results.all();
  for (std::size_t index = 0; index < declared.buffers.size(); ++index) {
    const BufferSpec& buffer = declared.buffers[index];
    if (!buffer.length_buffer) continue;
    const std::uint64_t length = run.results[Buffer<std::uint64_t>{*buffer.length_buffer}][0];
    if (length > buffer.size) {
      throw std::runtime_error(fmt::format(
          "wrong result: the length of '{}' is {}, and it has room for {}; set it in every call",
          buffer.name, length, buffer.size));
    }
    arrays[index] = arrays[index].first(length * element_bytes(buffer));
  }
  run.results = Arrays(std::move(arrays));
  return run;
}

/// `results` are of a call after `poison`. One poison may be a right answer, so an element counts
/// only if a second call leaves the other in it too.
Mismatch unwritten_output(DeclaredTrial& trial, const Case& instance, const Arrays& results,
                          std::optional<Transfer> transfer, std::byte poison) {
  const auto& buffers = instance.declared.buffers;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const BufferSpec& buffer = buffers[index];
    if (is_read(buffer)) continue;
    auto unwritten = still_poisoned(results.bytes(index), element_bytes(buffer), poison);
    if (std::find(unwritten.begin(), unwritten.end(), true) == unwritten.end()) continue;
    poison = poison == poisons[0] ? poisons[1] : poisons[0];
    const auto again = still_poisoned(trial.run_afresh(transfer, poison).results.bytes(index),
                                      element_bytes(buffer), poison);
    const std::size_t length = unwritten.size();
    for (std::size_t k = 0; k < length; ++k) unwritten[k] = unwritten[k] && again[k];
    const auto count =
        static_cast<std::size_t>(std::count(unwritten.begin(), unwritten.end(), true));
    if (count == 0) continue;
    if (count == length) return fmt::format("the output '{}' was never written", buffer.name);
    return fmt::format("{} of the {} elements of '{}' {} never written, from element {}", count,
                       length, buffer.name, count == 1 ? "was" : "were",
                       std::find(unwritten.begin(), unwritten.end(), true) - unwritten.begin());
  }
  return std::nullopt;
}

Mismatch unchanged_state(const CaseData& data, const Arrays& results) {
  const auto& buffers = data.instance().declared.buffers;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].role == Role::in_out &&
        std::ranges::equal(results.bytes(index), data.originals().bytes(index)))
      return fmt::format("'{}' was never written: it still holds its input", buffers[index].name);
  }
  return std::nullopt;
}

/// By the workload's own reference, or else by running its first CPU variant.
Check check_on(CaseData& data, const Variant& verified, const Environment& environment) {
  const Case& instance = data.instance();
  if (verified.tf32_reference) return verified.tf32_reference->prepare(data.originals());
  if (const auto& own = instance.declared.reference.prepare) return own(data.originals());
  Check check;
  run_as_reference(instance, verified, environment, [&](const Variant& reference) {
    const auto trial = make_cpu_trial(reference, data, environment);
    trial->prepare();
    const auto run = trimmed(trial->run_afresh(std::nullopt, poisons[0]), instance.declared);
    if (const auto unwritten =
            unwritten_output(*trial, instance, run.results, std::nullopt, poisons[0]))
      throw std::runtime_error(*unwritten);
    check = close_to(run.results, instance.declared);
  });
  return check;
}

}  // namespace

void DeclaredTrial::require_one_stream() {
  const StreamUse use = capture();
  if (use == StreamUse::strays) {
    throw std::runtime_error(
        fmt::format("it queues work on another stream, where the timers miss it and it does not "
                    "wait for the upload; {}",
                    use_the_stream));
  }
  if (use == StreamUse::forks_and_leaves) {
    throw std::runtime_error(
        "it forks work to another stream and never joins it, so the timers miss it; record an "
        "event there, and make the context's stream wait for it");
  }
}

double DeclaredTrial::verify(std::optional<Transfer> transfer, std::byte poison,
                             const OnResults& on_results) {
  const Case& instance = data_->instance();
  Check& check = variant_->tf32_reference ? own_check_ : data_->check;
  if (!check) check = check_on(*data_, *variant_, *environment_);
  const Run run = trimmed(run_afresh(transfer, poison), instance.declared);
  const Mismatch mismatch = check(run.results);
  on_results(data_->originals(), run.results, !mismatch);
  unused_output_bytes_ = 0;
  for (std::size_t index = 0; index < run.results.all().size(); ++index)
    unused_output_bytes_ += data_->working().bytes(index).size() - run.results.bytes(index).size();
  if (!mismatch) return run.seconds;

  Mismatch cause = unchanged_state(*data_, run.results);
  if (!cause) cause = unwritten_output(*this, instance, run.results, transfer, poison);
  if (!cause && !instance.declared.reference.prepare &&
      &reference_variant(instance.declared) == variant_)
    cause = "it is the reference, so its result differs from call to call";
  if (const auto fenced = run_fenced(transfer);
      fenced && !check(trimmed({*fenced, 0}, instance.declared).results)) {
    cause = fmt::format(
        "it is right if the whole GPU is waited for before and after, so it has a "
        "race, or queues work on another stream; {}",
        use_the_stream);
  }
  throw std::runtime_error("wrong result: " + *mismatch + (cause ? "; " + *cause : "") +
                           (run.way ? "; staged took the way " + name_of(*run.way) : ""));
}

}  // namespace gpubench
