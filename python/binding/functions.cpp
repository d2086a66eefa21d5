#include "python/binding/functions.hpp"

#include <malloc.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "src/io/strings.hpp"

namespace gpubench::python {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// While this lives, what malloc gives is full of a value that no result has.
class PoisonedHeap {
 public:
  PoisonedHeap() {
    // glibc keeps a few small blocks of each size aside, and hands those out as they are.
    std::vector<std::vector<std::byte>> small;
    for (std::size_t bytes = 24; bytes <= 1032; bytes += 16) {
      for (int k = 0; k < 8; ++k) small.emplace_back(bytes, std::byte{0xfe});
    }
    mallopt(M_PERTURB, 1);  // NOLINT(concurrency-mt-unsafe): it locks the heap
  }
  PoisonedHeap(const PoisonedHeap&) = delete;
  PoisonedHeap& operator=(const PoisonedHeap&) = delete;
  ~PoisonedHeap() { mallopt(M_PERTURB, 0); }  // NOLINT(concurrency-mt-unsafe): likewise
};

/// Of gpubench.calls.CpuFunction or GpuFunction.
class PythonFunction final : public BoundFunction {
 public:
  PythonFunction(nb::object bound, Listener& listener)
      : bound_(std::move(bound)), listener_(&listener) {}

  TimedCall kept_call(bool poisons) override {
    TimedCall call = steps("kept_call", poisons);
    if (!poisons) return call;
    return {call.before, [work = call.work] {
              const PoisonedHeap poisoned;
              work();
            }};
  }

  std::vector<ReturnedArray> results() override {
    return listener_->for_point([&] {
      std::vector<ReturnedArray> all;
      for (const nb::handle part : bound_.attr("results")()) {
        const Bytes& bytes = held_.emplace_back(nb::cast<Bytes>(part.attr("bytes")));
        auto* const data = const_cast<std::uint8_t*>(bytes.data());  // which a check only reads
        all.push_back({dtype_named(nb::cast<std::string>(part.attr("dtype"))),
                       nb::cast<Shape>(part.attr("shape")), nb::cast<bool>(part.attr("is_complex")),
                       std::as_writable_bytes(std::span(data, bytes.size())),
                       nb::cast<bool>(part.attr("is_unchanged_input"))});
      }
      return all;
    });
  }

  TimedCall timed_call(Timer timer, std::size_t calls) override {
    return steps("timed_call", name_of(timer), calls);
  }

  [[nodiscard]] Demand demand() const override {
    const auto in = nb::cast<double>(bound_.attr("input_bytes"));
    const auto out = nb::cast<double>(bound_.attr("output_bytes"));
    return {.cost = {.bytes = in + out},
            .input_bytes = in,
            .output_bytes = out,
            .footprint_bytes = in + out,
            .consumes_input = !nb::cast<nb::set>(bound_.attr("changed")).empty()};
  }

  FunctionInfo inspect() override {
    return listener_->for_point([&] { return nb::cast<FunctionInfo>(bound_.attr("inspect")()); });
  }

 private:
  template <class... Arguments>
  TimedCall steps(const char* method, const Arguments&... arguments) {
    held_.clear();
    const auto [before, work] = listener_->for_point([&] {
      return nb::cast<std::pair<nb::object, nb::object>>(bound_.attr(method)(arguments...));
    });
    return {before.is_none() ? nullptr : calling(before), calling(work)};
  }

  [[nodiscard]] Call calling(const nb::object& function) const {
    return [function, listener = listener_] { listener->for_point([&] { function(); }); };
  }

  nb::object bound_;
  Listener* listener_;
  std::vector<Bytes> held_;
};

}  // namespace

DType dtype_named(const std::string& name) {
  const auto names = names_of(all_dtypes);
  return all_dtypes.at(std::ranges::find(names, name) - names.begin());
}

Functions functions_in(const nb::object& race, Listener& listener) {
  Functions functions{.rtol = nb::cast<std::optional<double>>(race.attr("rtol")),
                      .atol = nb::cast<std::optional<double>>(race.attr("atol"))};
  for (const auto& [name, entry] : nb::cast<nb::dict>(race.attr("entries"))) {
    const bool is_on_gpu = nb::cast<bool>(entry.attr("is_on_gpu"));
    functions.entries.push_back({nb::cast<std::string>(name), is_on_gpu ? Target::gpu : Target::cpu,
                                 nb::cast<std::string>(entry.attr("arrays")) == host_arrays});
  }
  const nb::object inputs = race.attr("inputs");
  functions.expected_input_bytes = [inputs, &listener](std::size_t size) {
    return listener.for_point(
        [&] { return nb::cast<double>(inputs.attr("expected_bytes")(size)); });
  };
  functions.make_inputs = [race, inputs, &listener](std::size_t size) -> BindFunction {
    const nb::object made = listener.for_point([&] { return inputs.attr("at")(size); });
    return [race, made, &listener](const std::string& name) {
      return std::make_unique<PythonFunction>(
          listener.for_point([&] { return race.attr("bind")(name, made); }), listener);
    };
  };
  return functions;
}

}  // namespace gpubench::python
