#include "src/measure/trial.hpp"

#include <utility>

namespace gpubench {

CaseData::CaseData(const Case& subject, const Environment& environment)
    : subject_(&subject), owned_(environment) {
  if (const Functions* functions = functions_of(subject))
    bind_ = functions->make_inputs(subject.size);
  const auto& buffers = subject.declared.buffers;
  std::vector<std::span<std::byte>> originals(buffers.size());
  std::vector<std::span<std::byte>> working(buffers.size());
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const BufferSpec& buffer = buffers[index];
    if (subject.user_arrays[index]) {
      originals[index] = subject.user_arrays[index]->memory.bytes();
    } else if (is_read(buffer)) {
      originals[index] = owned_.allocate(Place::pageable, buffer);
#pragma omp parallel
      buffer.generate(originals[index], Random(subject.seed, index).bits());
    }
    working[index] =
        is_written(buffer) ? owned_.allocate(Place::pageable, buffer) : originals[index];
  }
  originals_ = Arrays(std::move(originals));
  working_ = Arrays(std::move(working));
}

double CaseData::bytes_needed(const Case& subject) {
  // The inputs, a function's copy of them, and two results that may be as large.
  if (const Functions* functions = functions_of(subject))
    return 4 * functions->expected_input_bytes(subject.size);
  const Demand demand = demand_of(subject.declared);
  return demand.input_bytes + demand.output_bytes + subject.declared.reference.memory_bytes;
}

void CaseData::reset(const Arrays& arrays, std::byte poison) const {
  const auto& buffers = subject_->declared.buffers;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (!is_read(buffers[index])) {
      fill_host(arrays.bytes(index), poison);
    } else if (arrays.bytes(index).data() != originals_.bytes(index).data()) {
      copy_host(arrays.bytes(index), originals_.bytes(index));
    }
  }
}

}  // namespace gpubench
