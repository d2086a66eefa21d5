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
  const double in_out = demand.input_bytes + demand.output_bytes - demand.footprint_bytes;
  const double saved_state = may_consume_input(subject.declared) ? in_out : 0;
  return demand.input_bytes + demand.output_bytes + saved_state +
         subject.declared.reference.memory_bytes;
}

void CaseData::reset(const Arrays& arrays, std::byte poison) const {
  const auto& buffers = subject_->declared.buffers;
  const Arrays& inputs = start_ == nullptr ? originals_ : *start_;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (!is_read(buffers[index])) {
      fill_host(arrays.bytes(index), poison);
    } else if (arrays.bytes(index).data() != inputs.bytes(index).data()) {
      copy_host(arrays.bytes(index), inputs.bytes(index));
    }
  }
}

SavedState::SavedState(const CaseData& data, const Environment& environment) : owned_(environment) {
  const auto& buffers = data.subject().declared.buffers;
  std::vector<std::span<std::byte>> arrays = data.originals().all();
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].role != Role::in_out) continue;
    arrays[index] = owned_.allocate(Place::pageable, buffers[index]);
    copy_host(arrays[index], data.working().bytes(index));
  }
  arrays_ = Arrays(std::move(arrays));
}

}  // namespace gpubench
