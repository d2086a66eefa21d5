include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp harness/*.cpp workloads/*.cpp)
add_executable(gpubench_tests ${sources})
gpubench_compile_quickly(gpubench_tests -O1)
target_link_libraries(gpubench_tests PRIVATE gpubench_workloads ${device} gpubench_flags
                      GTest::gmock GTest::gtest_main)
if(GPUBENCH_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
  target_sources(gpubench_tests PRIVATE ${gpu_sources})
endif()

add_library(fake_nvml MODULE support/libraries/fake_nvml.cpp)
add_library(fake_openblas MODULE support/libraries/fake_openblas.cpp)
add_dependencies(gpubench_tests fake_nvml fake_openblas)
target_compile_definitions(gpubench_tests PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>"
                           FAKE_OPENBLAS="$<TARGET_FILE:fake_openblas>")
set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
gtest_discover_tests(gpubench_tests TEST_FILTER -RealGpu.Compute* ${discovery})
gtest_discover_tests(gpubench_tests TEST_FILTER RealGpu.Compute* ${discovery} RUN_SERIAL ON)  # times a kernel

file(GLOB openblas_builds /usr/lib/*/openblas-pthread /usr/lib/*/openblas-openmp)
foreach(folder IN LISTS openblas_builds)
  cmake_path(GET folder FILENAME name)
  add_test(NAME BlasThreads.${name} COMMAND gpubench_tests --gtest_filter=BlasThreads.*)
  set_tests_properties(BlasThreads.${name} PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${folder})
endforeach()

add_subdirectory(copier)
add_subdirectory(readers)

add_library(old_driver SHARED support/libraries/old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 EXCLUDE_FROM_ALL
                      $<NOT:$<BOOL:${GPUBENCH_HAS_CUDA}>> LIBRARY_OUTPUT_DIRECTORY old_driver)

# The real command line, with a workload whose variants go wrong on purpose.
add_executable(gpubench_faulty cli/faulty_workload.cpp)
target_link_libraries(gpubench_faulty PRIVATE gpubench_main gpubench_no_cuda gpubench_flags)

# Stand-ins for NVIDIA's driver and CUPTI, in one file, as they share their record of what was done.
add_library(fake_cuda SHARED support/libraries/fake_cuda.cpp)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_cuda)

add_executable(gpubench_replay why/replay.cpp)
target_link_libraries(gpubench_replay PRIVATE gpubench_harness gpubench_flags)

add_library(stand_in_driver SHARED why/stand_in_driver.cpp)
target_include_directories(stand_in_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stand_in_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand_in)

# A test for each file of pytest's in `folder`, which skips if there is no `python`.
function(gpubench_python_tests folder python needs)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    if(python)
      add_test(NAME ${folder}.${name} COMMAND ${python} -m pytest -q -rs -p no:cacheprovider ${file})
    else()
      add_test(NAME ${folder}.${name} COMMAND sh -c "echo needs Python with ${needs}; exit 5")
    endif()
    # pytest ends with 5 where a whole file skips.
    set_tests_properties(${folder}.${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 5 COST 100  # start early
                         ENVIRONMENT GPUBENCH_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

gpubench_find_python(GPUBENCH_PYTHON "import matplotlib, numpy, pytest")
gpubench_python_tests(cli "${GPUBENCH_PYTHON}" "matplotlib, numpy and pytest")
gpubench_python_tests(python "${GPUBENCH_PACKAGE_PYTHON}" python/requirements.txt)
set_tests_properties(cli.test_mistakes PROPERTIES RUN_SERIAL ON)
