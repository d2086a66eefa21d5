#include "src/host/host.hpp"
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/gpu/device.hpp"
#include "src/host/memory.hpp"
#include "src/host/threads.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/scratch_folder.hpp"

namespace gpubench::testing {
namespace {

TEST(HostMemory, LargeArraysDoNotShareTheirLowAddressBits) {
  constexpr std::size_t bytes = 4 << 20;
  std::vector<std::uintptr_t> starts;
  for (int array = 0; array < 16; ++array) {
    const Memory memory = allocate_host(bytes);
    ASSERT_EQ(memory.bytes().size(), bytes);
    fill_host(memory.bytes(), std::byte{1});
    const auto start = reinterpret_cast<std::uintptr_t>(memory.bytes().data());
    EXPECT_EQ(start % 256, 0);
    for (const std::uintptr_t other : starts) {
      EXPECT_NE((start - other) % 4096, 0);
      EXPECT_GE(std::min((start - other) % (1 << 20), (other - start) % (1 << 20)), 16384);
    }
    starts.push_back(start);
  }
}

TEST(HostMemory, ASizeThatWouldWrapAroundIsRefused) {
  for (int array = 0; array < 2; ++array) EXPECT_THROW(allocate_host(SIZE_MAX), OutOfMemory);
}

TEST(HostLimits, CgroupV2TakesTheTightestAncestor) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "0::/jobs/ours\n");
  root.write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/jobs/ours/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/ours/memory.max", "max\n");
  root.write("sys/fs/cgroup/jobs/memory.max", "1000000\n");
  root.write("sys/fs/cgroup/jobs/memory.current", "700000\n");
  root.write("sys/fs/cgroup/jobs/memory.stat",
             "anon 200000\ninactive_file 400000\nactive_file 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), 2.5);
  EXPECT_EQ(available_memory(root.path()), 800'000);
}

TEST(HostLimits, CgroupV1InAContainerThatSeesOnlyItsOwnFolder) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(cpu_quota(root.path()), 0.5);
  EXPECT_EQ(available_memory(root.path()), 4000);
}

TEST(HostLimits, WithNoLimitsTheMachineDecides) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "1:cpu:/\n");
  root.write("proc/meminfo", "MemAvailable: 1000 kB\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
  EXPECT_EQ(available_memory(root.path()), 1'024'000);
}

TEST(LoadWatch, CountsOnlyWaitingSinceItBegan) {
  const ScratchFolder threads;
  threads.write("7/schedstat", "100 900000000000 5\n");
  threads.write("8/schedstat", "100 0 5\n");
  const LoadWatch watch(threads.path());
  EXPECT_FALSE(watch.threads_were_kept_waiting());
  threads.write("8/schedstat", "100 900000000000 5\n");
  EXPECT_TRUE(watch.threads_were_kept_waiting());
}

TEST(Nvml, ReportsPowerAndHeatButNotIdleness) {
  EXPECT_THAT(Nvml("1", FAKE_NVML).throttling(), IsEmpty());
  EXPECT_THAT(Nvml("4", FAKE_NVML).throttling(), ElementsAre(Disturbance::gpu_power_capped));
  EXPECT_THAT(Nvml("48", FAKE_NVML).throttling(), ElementsAre(Disturbance::gpu_too_hot));
  EXPECT_THAT(Nvml("4", "/no/such/library.so").throttling(), IsEmpty());
}

TEST(Nvml, GivesWhatItCanOfTheClocksAndLink) {
  const GpuState state = Nvml("0", FAKE_NVML).state();
  EXPECT_EQ(state.clock, 210);
  EXPECT_EQ(state.memory_clock, 405);
  EXPECT_EQ(state.max_memory_clock, 0);
  EXPECT_EQ(state.link_generation, 0);
  EXPECT_TRUE(is_idling(state));
  EXPECT_FALSE(is_idling(Nvml("0", "/no/such/library.so").state()));
}

TEST(Numa, ADeviceHasANodeOnlyOnAHostWithSeveral) {
  const ScratchFolder root;
  root.write("sys/bus/pci/devices/0000:af:00.0/numa_node", "1\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/numa_node", "-1\n");
  root.write("sys/devices/system/node/online", "0\n");
  EXPECT_EQ(numa_node_of_device("0000:AF:00.0", root.path()), std::nullopt);
  root.write("sys/devices/system/node/online", "0-1\n");
  EXPECT_EQ(numa_node_of_device("0000:AF:00.0", root.path()), 1);
  EXPECT_EQ(numa_node_of_device("0000:01:00.0", root.path()), std::nullopt);
}

TEST(Numa, ThePreferenceLastsAsLongAsItsOwner) {
  const auto policy = [] {
    int mode = -1;
    syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0);
    return mode;
  };
  int here = 0;
  const auto node = numa_node_of_page(&here);
  if (!node || policy() != MPOL_DEFAULT) GTEST_SKIP() << "needs leave to set a memory policy";
  {
    const PreferredNode preferred(node);
    EXPECT_EQ(policy(), MPOL_PREFERRED);
  }
  EXPECT_EQ(policy(), MPOL_DEFAULT);
}

TEST(GpuAdvice, NamesWhatTheCardOrDriverNeeds) {
  EXPECT_THAT(advice_for_missing_kernels("GTX 1080", 61, 13000),
              HasSubstr("GTX 1080 has compute capability 6.1, which needs a build with CUDA 12"));
  EXPECT_THAT(advice_for_missing_kernels("V100", 70, 12090),
              HasSubstr("this build has no kernels"));
  EXPECT_THAT(advice_for_missing_kernels("Tegra X1", 53, 12090), HasSubstr("gpubench predict"));
  EXPECT_THAT(advice_for_old_driver(12040, 13000), HasSubstr("or build with CUDA 12"));
  EXPECT_THAT(advice_for_old_driver(11040, 12090), HasSubstr("release 525 or later"));
}

TEST(Threads, OnlyThoseThatShareACpuAreMoved) {
  EXPECT_THAT(without_sharing({4, 2, 4, 4}, {1, 2, 3, 4, 5}), ElementsAre(4, 2, 1, 3));
  EXPECT_THAT(without_sharing({0, 0, 0}, {0, 1}), ElementsAre(0, 1, 0));
}

}  // namespace
}  // namespace gpubench::testing
