# Each library comes from the system if it is there, and otherwise from a pinned release.
include(FetchContent)

find_package(OpenMP REQUIRED COMPONENTS CXX)

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
  set(as_system_headers SYSTEM)
endif()
if(POLICY CMP0135)  # unpacked files get the current time
  cmake_policy(SET CMP0135 NEW)
endif()

macro(gpubench_require package least_version repository tag)
  find_package(${package} ${least_version} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "${package} ${least_version} or later is not installed; fetching ${tag}")
    FetchContent_Declare(${package} ${as_system_headers}
      URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz)
    FetchContent_MakeAvailable(${package})
    string(REGEX REPLACE "^v" "" ${package}_VERSION ${tag})
  endif()
endmacro()

set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
set(INSTALL_GTEST OFF)
set(FMT_INSTALL OFF)
set(BUILD_SHARED_LIBS OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)

gpubench_require(benchmark 1.6.1 google/benchmark v1.9.1)
gpubench_require(CLI11 2.1 CLIUtils/CLI11 v2.5.0)
gpubench_require(fmt 8.1 fmtlib/fmt 11.2.0)
gpubench_require(nlohmann_json 3.10.5 nlohmann/json v3.12.0)
if(GPUBENCH_TESTS)
  gpubench_require(GTest 1.11 google/googletest v1.16.0)
endif()
