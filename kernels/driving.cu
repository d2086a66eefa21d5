#include "kernels/driving.hpp"

#include <memory>

#include "gpubench/cuda_check.hpp"

namespace gpubench::kernels {

void wait_for(Stream stream) { cuda_check(cudaStreamSynchronize(stream), "waiting for a kernel"); }

std::function<void()> as_graph(const std::function<void()>& queue, Stream stream) {
  cudaGraph_t graph = nullptr;
  cuda_check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
  try {
    queue();
  } catch (...) {
    // Or the stream would go on recording, and run nothing.
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  cuda_check(cudaStreamEndCapture(stream, &graph), "recording a graph");
  cudaGraphExec_t built = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&built, graph, 0);
  cudaGraphDestroy(graph);
  cuda_check(status, "building a graph");
  return [stream, owner = std::shared_ptr<CUgraphExec_st>(built, cudaGraphExecDestroy)] {
    cuda_check(cudaGraphLaunch(owner.get(), stream), "launching a graph");
  };
}

}  // namespace gpubench::kernels
