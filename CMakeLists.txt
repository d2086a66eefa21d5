cmake_minimum_required(VERSION 3.22)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE
   AND NOT DEFINED ENV{CMAKE_BUILD_TYPE})
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Timings of an unoptimised build mean little")
endif()

project(gpubench VERSION 0.1.0 DESCRIPTION "CPU-versus-GPU microbenchmarks" LANGUAGES CXX)

option(GPUBENCH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUBENCH_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(GPUBENCH_UNITY "Compile many sources as one file, which is several times quicker" ON)
option(GPUBENCH_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)
include(cmake/Python.cmake)

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(data_folder ${CMAKE_INSTALL_DATADIR}/gpubench)
file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gpubench)

# What a workload compiles with, here or in a user's project.
add_library(gpubench_api INTERFACE)
target_include_directories(gpubench_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gpubench_api INTERFACE OpenMP::OpenMP_CXX)

# What the project's own code adds to that.
add_library(gpubench_flags INTERFACE)
target_include_directories(gpubench_flags INTERFACE . ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gpubench_flags INTERFACE gpubench_api fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(gpubench_flags INTERFACE GPUBENCH_VERSION="${PROJECT_VERSION}"
                           GPUBENCH_WITH_CUDA=$<BOOL:${GPUBENCH_HAS_CUDA}>)
target_compile_options(gpubench_flags INTERFACE $<$<CONFIG:>:-O3 -DNDEBUG>)  # as Release
# Warnings, and fmt's check of each format string, slow the build. Only developers' builds have them.
if(GPUBENCH_TESTS OR GPUBENCH_WERROR)
  target_compile_options(gpubench_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow>)
elseif(fmt_VERSION VERSION_LESS 11)
  target_compile_definitions(gpubench_flags INTERFACE FMT_CONSTEVAL=)
endif()
if(GPUBENCH_WERROR)
  target_compile_options(gpubench_flags INTERFACE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  target_compile_options(gpubench_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)  # misfires
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")  # which finds one inside libstdc++ 12's stable_sort
  target_compile_options(gpubench_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-deprecated-declarations>)
endif()

# g++ otherwise spends a tenth of its time on collecting garbage, to save an eighth of its memory.
target_compile_options(gpubench_flags INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-expand=400>)
# g++ is slow to merge helpers into huge functions, and to track the lifetime of every temporary.
set(slow_passes_off -fno-inline-functions-called-once -fno-lifetime-dse -fstack-reuse=none)
set(slow_passes_on -finline-functions-called-once -flifetime-dse -fstack-reuse=all)

# Compiles each folder as one file, so that headers are read once. The harness's folders share so
# many templates that they make only two files: one that measures, and one that handles results.
function(gpubench_compile_together target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    string(REGEX REPLACE "^(gpu|host|measure|plan|subjects|trace)$" run group "${folder}")
    string(REGEX REPLACE "^(findings|io|model|render|saved)$" results group "${group}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUBENCH_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# The same for the CUDA sources that follow, which CMake can do itself only from 3.31.
function(gpubench_compile_cuda_together target group)
  set(sources ${ARGN})
  if(GPUBENCH_UNITY)
    set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN sources "" text)
    file(CONFIGURE OUTPUT generated/unity_${group}.cu CONTENT "${text}")
    target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated/unity_${group}.cu)
  endif()
endfunction()

# For code that is never timed: the same, and optimised only lightly.
function(gpubench_compile_quickly target level)
  gpubench_compile_together(${target})
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:${level}>
                         "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${slow_passes_off}>")
endfunction()

# A new file that a pattern matches is built without being listed.
function(gpubench_library name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" EXCEPT "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${arg_UNPARSED_ARGUMENTS})
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  list(REMOVE_ITEM sources "" ${GPUBENCH_UNBUILT_SOURCES})
  add_library(gpubench_${name} ${kind} ${sources})
  add_library(gpubench::${name} ALIAS gpubench_${name})
  # Hidden symbols let the compiler treat code for the Python module as it would a program's own.
  set_target_properties(gpubench_${name} PROPERTIES EXPORT_NAME ${name} CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(gpubench_${name} PUBLIC gpubench_api PRIVATE $<BUILD_INTERFACE:gpubench_flags>)
endfunction()

# The harness, which names no workload. A program links `main`, and one of the two devices.
gpubench_library(results OBJECT src/findings/*.cpp src/io/*.cpp src/model/*.cpp src/render/*.cpp src/saved/*.cpp)
gpubench_compile_quickly(gpubench_results -Og)
target_compile_definitions(gpubench_results PRIVATE GPUBENCH_BIN_TO_DATA="${bin_to_data}")
gpubench_library(harness STATIC src/*.cpp EXCEPT "^src/((cli|findings|io|model|render|saved)/|gpu/(no_)?cuda)")
gpubench_compile_quickly(gpubench_harness -O1)
target_sources(gpubench_harness PRIVATE $<TARGET_OBJECTS:gpubench_results>)
target_link_libraries(gpubench_harness PRIVATE benchmark::benchmark fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(gpubench_harness PRIVATE
  GPUBENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  GPUBENCH_BENCHMARK_VERSION="${benchmark_VERSION}")
set(all_passes "$<$<CXX_COMPILER_ID:GNU>:${slow_passes_on}>")
set_source_files_properties(src/measure/host_ceilings.cpp src/measure/sampler.cpp  # which are timed
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;${all_passes};-ffp-contract=fast")
set_source_files_properties(src/io/json_text.cpp src/trace/backlog.cpp  # which may get hundreds of megabytes
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;${all_passes}")

gpubench_library(main STATIC src/cli/*.cpp)
gpubench_compile_quickly(gpubench_main -Og)
target_link_libraries(gpubench_main PRIVATE gpubench_harness $<BUILD_INTERFACE:CLI11::CLI11>)

gpubench_library(no_cuda STATIC src/gpu/no_cuda.cpp)
set(device gpubench_no_cuda)
set(cuda_major none)

# The built-in workloads.
gpubench_library(libraries STATIC libraries/*.cpp)
gpubench_compile_quickly(gpubench_libraries -O1)  # which only pass calls on
target_compile_options(gpubench_libraries PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)  # misfires then
target_include_directories(gpubench_libraries SYSTEM PRIVATE ${GPUBENCH_LIBRARY_HEADERS})
target_link_libraries(gpubench_libraries PRIVATE ${GPUBENCH_LINKED_FILES} ${CMAKE_DL_LIBS})
target_link_options(gpubench_libraries INTERFACE ${GPUBENCH_LIBRARY_RPATH})

# These flags change no value, beyond fusing multiply-adds; all are needed to vectorise.
gpubench_library(cpu STATIC cpu/*.cpp)
target_compile_options(gpubench_cpu PRIVATE -fno-trapping-math -fno-math-errno -ffp-contract=fast)
if(GPUBENCH_UNITY)
  target_precompile_headers(gpubench_cpu PRIVATE <algorithm> <cmath> <span> cpu/vectors.hpp)
endif()
target_link_libraries(gpubench_cpu PUBLIC gpubench_libraries)

gpubench_library(reference STATIC reference/*.cpp)
gpubench_compile_together(gpubench_reference)
target_link_libraries(gpubench_reference PRIVATE $<$<CXX_COMPILER_ID:Clang>:atomic>)  # sums of long doubles

# Objects, because a static library would lose their self-registration.
gpubench_library(workloads OBJECT benchmarks/*.cpp)
target_link_libraries(gpubench_workloads PUBLIC gpubench_cpu gpubench_reference gpubench_harness)
target_compile_definitions(gpubench_workloads PRIVATE GPUBENCH_BUILT_IN)
gpubench_compile_together(gpubench_workloads)
# Each file's namespace then has a name of its own, so that all can have a `declare`.
set_target_properties(gpubench_workloads PROPERTIES UNITY_BUILD_UNIQUE_ID THIS_FILE)

if(GPUBENCH_HAS_CUDA)
  gpubench_library(cuda STATIC src/gpu/cuda*.cpp src/gpu/cuda*.cu)
  target_link_libraries(gpubench_cuda PUBLIC CUDA::cudart_static PRIVATE gpubench_harness)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)90(-real)?(;|$)")
    set_source_files_properties(src/gpu/cuda_tensor_peak.cu PROPERTIES
                                COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
  endif()
  set(device gpubench_cuda)
  set(cuda_major ${CUDAToolkit_VERSION_MAJOR})

  gpubench_library(kernels STATIC kernels/*.cu)
  # A kernel's first call loads its whole file, so the large ones, CUB's and cuRAND's, stay apart.
  set(with_cub kernels/histc_cub.cu kernels/scan.cu kernels/sort.cu)
  get_target_property(plain gpubench_kernels SOURCES)
  list(REMOVE_ITEM plain ${with_cub} kernels/random.cu)
  gpubench_compile_cuda_together(gpubench_kernels kernels ${plain})
  gpubench_compile_cuda_together(gpubench_kernels cub ${with_cub})
  # The harness names each point for a profiler, and CUB's own names are slow to compile.
  target_compile_definitions(gpubench_kernels PRIVATE CCCL_DISABLE_NVTX)
  target_link_libraries(gpubench_kernels PUBLIC gpubench_libraries)
  target_link_libraries(gpubench_libraries PUBLIC CUDA::cudart_static)
  target_link_libraries(gpubench_workloads PUBLIC gpubench_kernels)
endif()

add_executable(gpubench)
target_link_libraries(gpubench PRIVATE gpubench_workloads gpubench_main ${device})

# A link to the whole source tree would make a loop, as that holds the build folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/gpubench-data)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/results ${PROJECT_BINARY_DIR}/gpubench-data/results SYMBOLIC
     RESULT ignored)
set_property(GLOBAL PROPERTY GPUBENCH_DATA ${PROJECT_BINARY_DIR}/gpubench-data)
set_property(GLOBAL PROPERTY GPUBENCH_CUDA_MAJOR ${cuda_major})
include(cmake/AddExecutable.cmake)

add_subdirectory(tracer)
add_dependencies(gpubench gpubench_tracer)
if(SKBUILD OR GPUBENCH_TESTS)
  add_subdirectory(python)
endif()
if(GPUBENCH_INSTALL)
  include(cmake/Install.cmake)
endif()
if(GPUBENCH_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
endif()
if(GPUBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
