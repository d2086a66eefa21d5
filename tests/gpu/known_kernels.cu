// Also shows that the public API compiles under nvcc.
#include "tests/gpu/known_kernels.hpp"

#include "tests/support/toy.hpp"

namespace gpubench::testing {
namespace {

__device__ std::uint64_t now() {
  std::uint64_t time = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void double_slowly(const double* in, double* out, std::uint64_t nanoseconds) {
  const std::uint64_t start = now();
  out[threadIdx.x] = 2 * in[threadIdx.x];
  while (now() - start < nanoseconds) {
  }
}

struct Item {
  std::uint32_t number;
  float weight;

  bool operator==(const Item&) const = default;
};

__host__ __device__ void keep_tenths(const Item* items, std::size_t count, Item* kept,
                                     std::uint64_t* length) {
  *length = 0;
  for (std::size_t k = 0; k < count; ++k) {
    if (items[k].number % 10 == 0) kept[(*length)++] = items[k];
  }
}

__global__ void filter(const Item* items, std::size_t count, Item* kept, std::uint64_t* length) {
  keep_tenths(items, count, kept, length);
}

void declare_filter(Problem& problem) {
  const auto items = problem.input<Item>("items", problem.size(), [](auto, std::size_t k) {
    return Item{static_cast<std::uint32_t>(k), 0.5F};
  });
  const auto kept = problem.output_up_to<Item>("kept", problem.size());
  const auto on_cpu = [](auto in, auto out, auto length) {
    keep_tenths(in.data(), in.size(), out.data(), length.data());
  };
  const auto on_gpu = [](auto in, auto out, auto length, Stream stream) {
    filter<<<1, 1, 0, stream>>>(in.data(), in.size(), out.data(), length.data());
  };
  problem.cpu("serial", calling(on_cpu, items, kept, kept.length));
  problem.cuda(calling(on_gpu, items, kept, kept.length, the_stream));
}

__global__ void set_slowly(int* flag, std::uint64_t nanoseconds) {
  const std::uint64_t start = now();
  while (*flag == 0 && now() - start < nanoseconds) {
  }
  *flag = 1;
}

Workload with_kernel(std::uint64_t nanoseconds, std::size_t crash_at) {
  return toy_workload([=](Problem& problem, Toy toy) {
    problem.cuda("cuda", Waits::never, [=](Context& context) -> Call {
      return [=, in = context[toy.in], out = context[toy.out], stream = context.stream()] {
        double_slowly<<<1, in.size(), 0, stream>>>(
            in.data(), in.size() == crash_at ? nullptr : out.data(), nanoseconds);
      };
    });
  });
}

}  // namespace

Workload spinning_workload(std::uint64_t nanoseconds) { return with_kernel(nanoseconds, 0); }
Workload crashing_workload() { return with_kernel(0, 100); }

Workload filtering_workload() { return {.name = "own", .types = {for_type<Item>(declare_filter)}}; }

Workload consuming_workload(std::uint64_t nanoseconds) {
  const auto declare = [=](Problem& problem) {
    const auto flag = problem.in_out<int>("flag", 1, [](Random) { return 0; });
    const auto on_gpu = [=](std::span<int> flags, Stream stream) {
      set_slowly<<<1, 1, 0, stream>>>(flags.data(), nanoseconds);
    };
    problem.cpu("serial", calling([](std::span<int> flags) { flags[0] = 1; }, flag));
    problem.cuda(calling(on_gpu, flag, the_stream));
  };
  return {.name = "own", .types = {{DType::i32, declare}}};
}

}  // namespace gpubench::testing
