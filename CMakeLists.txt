cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_BUILD_TYPE AND NOT DEFINED ENV{CMAKE_BUILD_TYPE})
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Timings of an unoptimised build mean little")
endif()

project(gpubench VERSION 0.1.0 LANGUAGES CXX)

set(GPUBENCH_CUDA AUTO CACHE STRING "Build the CUDA variants: AUTO, ON or OFF")
option(GPUBENCH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUBENCH_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)

# What all of the project's code compiles with.
add_library(gpubench_api INTERFACE)
target_include_directories(gpubench_api INTERFACE include . ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gpubench_api INTERFACE fmt::fmt OpenMP::OpenMP_CXX)
target_compile_definitions(gpubench_api INTERFACE GPUBENCH_WITH_CUDA=$<BOOL:${GPUBENCH_HAS_CUDA}>)
target_compile_options(gpubench_api INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  target_compile_options(gpubench_api INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)  # misfires
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GPUBENCH_WERROR})

# A new file in one of these folders is built without being listed.
function(gpubench_library name kind)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/src/(cli/|devices/(no_)?cuda)[^/]*$")
  list(REMOVE_ITEM sources "" ${GPUBENCH_UNBUILT_SOURCES})
  add_library(${name} ${kind} ${sources})
  target_link_libraries(${name} PUBLIC gpubench_api)
endfunction()

gpubench_library(gpubench_harness STATIC src/*.cpp)
target_link_libraries(gpubench_harness PUBLIC benchmark::benchmark nlohmann_json::nlohmann_json
                      PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(gpubench_harness PUBLIC GPUBENCH_VERSION="${PROJECT_VERSION}" PRIVATE
  GPUBENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  GPUBENCH_BENCHMARK_VERSION="${benchmark_VERSION}")

gpubench_library(gpubench_libraries STATIC libraries/*.cpp)
target_include_directories(gpubench_libraries SYSTEM PRIVATE ${GPUBENCH_LIBRARY_HEADERS})
target_link_libraries(gpubench_libraries PRIVATE ${CMAKE_DL_LIBS})
target_link_options(gpubench_libraries INTERFACE ${GPUBENCH_LIBRARY_RPATH})

# These flags change no value, beyond fusing multiply-adds; all are needed to vectorise.
gpubench_library(gpubench_cpu STATIC cpu/*.cpp)
target_compile_options(gpubench_cpu PRIVATE -fno-trapping-math -fno-math-errno -ffp-contract=fast)
target_link_libraries(gpubench_cpu PUBLIC gpubench_libraries)

set_source_files_properties(src/ceilings/host_ceilings.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

gpubench_library(gpubench_reference STATIC reference/*.cpp)

# Objects, because a static library would lose their self-registration.
gpubench_library(gpubench_workloads OBJECT benchmarks/*.cpp)
target_link_libraries(gpubench_workloads PUBLIC gpubench_cpu gpubench_reference gpubench_harness)

if(GPUBENCH_HAS_CUDA)
  gpubench_library(gpubench_kernels STATIC kernels/*.cu)
  target_link_libraries(gpubench_kernels PUBLIC gpubench_libraries)
  target_link_libraries(gpubench_libraries PUBLIC CUDA::cudart_static)
  target_link_libraries(gpubench_workloads PUBLIC gpubench_kernels)
  target_sources(gpubench_harness PRIVATE src/devices/cuda_device.cpp src/devices/cuda_helpers.cu)
  target_link_libraries(gpubench_harness PUBLIC CUDA::cudart_static)
else()
  target_sources(gpubench_harness PRIVATE src/devices/no_cuda.cpp)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(gpubench_main OBJECT ${cli_sources})
target_link_libraries(gpubench_main PUBLIC gpubench_harness PRIVATE CLI11::CLI11)

add_executable(gpubench)
target_link_libraries(gpubench PRIVATE gpubench_main gpubench_workloads)

if(GPUBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
