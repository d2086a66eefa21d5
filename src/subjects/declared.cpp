#include "src/subjects/declared.hpp"

#include <utility>

namespace gpubench {
namespace {

class DeclaredWorkloads final : public Subject {
 public:
  [[nodiscard]] Declaration declare(const Implementation& implementation,
                                    Problem& problem) const override {
    implementation.declare(problem);
    return completed(problem.declared());
  }

  [[nodiscard]] std::vector<Timer> timers_for(const Case& instance, const Variant& variant,
                                              std::optional<Transfer> transfer) const override {
    const auto& buffers = instance.declared.buffers;
    if (!transfer) return {Timer::resident, Timer::compute};
    if (has_phases(*transfer) && std::ranges::none_of(buffers, is_read))
      return {Timer::d2h, Timer::total};
    if (has_phases(*transfer)) return {Timer::h2d, Timer::d2h, Timer::total};
    const bool can_split = std::ranges::any_of(buffers, &BufferSpec::is_streamed) &&
                           (transfer == Transfer::mapped || variant.prepare_chunks);
    if (suits_any_workload(*transfer) || can_split) return {Timer::total};
    return {};
  }

  [[nodiscard]] double bytes_needed(const Case& instance) const override {
    const Demand demand = demand_of(instance.declared);
    const double in_out = demand.input_bytes + demand.output_bytes - demand.footprint_bytes;
    const double saved_state = may_consume_input(instance.declared) ? in_out : 0;
    return demand.input_bytes + demand.output_bytes + saved_state +
           instance.declared.reference.memory_bytes;
  }

  [[nodiscard]] MakeTrial make_inputs(const Case& instance,
                                      const Environment& environment) const override {
    const auto data = std::make_shared<CaseData>(instance, environment);
    return [data, &environment](const Variant& variant) {
      const auto make = variant.target == Target::gpu ? make_gpu_trial : make_cpu_trial;
      return make(variant, *data, environment);
    };
  }
};

}  // namespace

const Subject& declared_workloads() {
  static const DeclaredWorkloads subject;
  return subject;
}

CaseData::CaseData(const Case& instance, const Environment& environment)
    : instance_(&instance), owned_(environment) {
  const auto& buffers = instance.declared.buffers;
  std::vector<std::span<std::byte>> originals(buffers.size());
  std::vector<std::span<std::byte>> working(buffers.size());
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const BufferSpec& buffer = buffers[index];
    if (instance.user_arrays[index]) {
      originals[index] = instance.user_arrays[index]->memory.bytes();
    } else if (is_read(buffer)) {
      originals[index] = owned_.allocate(Place::pageable, buffer);
#pragma omp parallel
      buffer.generate(originals[index], Random(instance.seed, index).bits());
    }
    working[index] =
        is_written(buffer) ? owned_.allocate(Place::pageable, buffer) : originals[index];
  }
  originals_ = Arrays(std::move(originals));
  working_ = Arrays(std::move(working));
}

void CaseData::reset(const Arrays& arrays, std::byte poison) const {
  const auto& buffers = instance_->declared.buffers;
  const Arrays& inputs = start_ == nullptr ? originals_ : *start_;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (!is_read(buffers[index])) {
      fill_host(arrays.bytes(index), poison);
    } else if (arrays.bytes(index).data() != inputs.bytes(index).data()) {
      copy_host(arrays.bytes(index), inputs.bytes(index));
    }
  }
}

Row DeclaredTrial::describe() {
  const Declaration& declared = data_->instance().declared;
  Row row{.demand = demand_of(declared, *variant_),
          .check = variant_->tf32_reference.value_or(declared.reference).method,
          .shape = declared.shape,
          .alternative = declared.alternative};
  row.demand.consumes_input = restores_input_;
  row.demand.output_bytes -= unused_output_bytes_;
  if (variant_->library != nullptr) row.library = variant_->library->name;
  return row;
}

}  // namespace gpubench
