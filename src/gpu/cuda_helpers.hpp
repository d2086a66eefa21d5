// The harness's own kernels. Each function that takes a stream queues one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpubench/stream.hpp"
#include "src/gpu/arithmetic.hpp"

namespace gpubench {

/// Lives in mapped host memory, where the host and a kernel both reach it.
struct Gate {
  volatile int is_open;
  volatile int timed_out;
};

/// Spins until the gate opens or the time is up.
void wait_at_gate(Gate* gate, std::uint64_t nanoseconds, Stream stream);

void spin_for(std::uint64_t nanoseconds, Stream stream);
void do_nothing(Stream stream);
void read_all(std::span<const std::byte> bytes, Stream stream);
void copy_all(std::span<std::byte> to, std::span<const std::byte> from, Stream stream);
void load_in_turn(std::span<const std::byte> bytes, std::size_t steps, Stream stream);

/// Whether this build has kernels that the GPU and its driver can run.
bool has_kernels();

/// The architecture that the kernels which run on this GPU were compiled for, as 75.
int compiled_architecture();

/// Returns the operations queued; 0 if the GPU lacks these units.
double multiply_add(Arithmetic arithmetic, Stream stream);
double multiply_on_tensor_cores(Arithmetic arithmetic, Stream stream);  ///< from TF32 on

}  // namespace gpubench
