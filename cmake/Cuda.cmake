# Sets GPUBENCH_HAS_CUDA, and with it enables CUDA as scripts/choose-cuda.sh decides.
# For a user's program, gpubench_cuda_major is the CUDA that gpubench was built with, or "none", and
# gpubench_nvcc_folder is where that was.
set(GPUBENCH_CUDA AUTO CACHE STRING "Build the CUDA variants: AUTO, ON or OFF")
option(GPUBENCH_ALL_GPUS "Compile for every GPU that the CUDA Toolkit knows, as a package needs" OFF)
set(GPUBENCH_HAS_CUDA OFF)
string(TOUPPER "${GPUBENCH_CUDA}" cuda_choice)
if(NOT cuda_choice MATCHES "^(AUTO|ON|OFF)$")
  message(FATAL_ERROR "GPUBENCH_CUDA is '${GPUBENCH_CUDA}'; it must be AUTO, ON or OFF")
elseif(cuda_choice STREQUAL "OFF")
  return()
endif()

# Sets cuda_nvcc, cuda_reasons and cuda_notice.
function(gpubench_choose_cuda)
  set(settings GPUBENCH_CUDA_MAJOR=${gpubench_cuda_major})
  if(CMAKE_CUDA_COMPILER)
    list(APPEND settings CUDACXX=${CMAKE_CUDA_COMPILER})
  endif()
  if(CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    list(APPEND settings CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  # What an earlier configuration chose is chosen again, as the card or the options may have changed.
  set(architectures "$ENV{CUDAARCHS}")
  if(GPUBENCH_ALL_GPUS)
    set(architectures every)
  elseif(DEFINED CMAKE_CUDA_ARCHITECTURES
         AND NOT CMAKE_CUDA_ARCHITECTURES STREQUAL "${GPUBENCH_CHOSEN_ARCHITECTURES}")
    set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
  endif()

  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  find_file(chooser choose-cuda.sh PATHS ${here} ${here}/../scripts
            NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/cuda-choice)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${settings} "CUDAARCHS=${architectures}"
                          bash ${chooser} ${folder} ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT}
                          ${gpubench_nvcc_folder}
                  COMMAND_ERROR_IS_FATAL ANY)
  foreach(name nvcc architectures reasons notice)
    file(READ ${folder}/${name} ${name}_text)
    string(STRIP "${${name}_text}" text)
    set(cuda_${name} "${text}" PARENT_SCOPE)
  endforeach()
  if(nvcc_text AND architectures MATCHES "^(every)?$")
    set(CMAKE_CUDA_ARCHITECTURES "${architectures_text}" CACHE STRING "CUDA architectures" FORCE)
    set(GPUBENCH_CHOSEN_ARCHITECTURES "${architectures_text}" CACHE INTERNAL "")
  endif()
endfunction()

if(gpubench_cuda_major STREQUAL "none")
  set(cuda_nvcc "")
  set(cuda_notice "")
  set(cuda_reasons "this gpubench was built without it")
else()
  gpubench_choose_cuda()
endif()
if(cuda_notice)
  string(REPLACE "\n" "\n " cuda_notice " ${cuda_notice}")  # CMake leaves indented lines unwrapped
  message(WARNING "${cuda_notice}")
endif()

if(NOT cuda_nvcc)
  if(NOT EXISTS ${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake)
    unset(CMAKE_CUDA_COMPILER CACHE)  # so that the next configuration looks again
  endif()
  if(cuda_choice STREQUAL "ON")
    message(FATAL_ERROR "GPUBENCH_CUDA is ON, but ${cuda_reasons}")
  elseif(GPUBENCH_ALL_GPUS)
    message(FATAL_ERROR "GPUBENCH_ALL_GPUS is ON, but ${cuda_reasons}")
  endif()
  message(STATUS "Building without CUDA: ${cuda_reasons}")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${cuda_nvcc} CACHE FILEPATH "CUDA compiler")
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is the first to know the flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(GPUBENCH_HAS_CUDA ON)
message(STATUS "Building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
