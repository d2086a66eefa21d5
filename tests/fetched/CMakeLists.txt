# A user's project that pulls gpubench in from the git repository at REPOSITORY.
cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(gpubench GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(gpubench)

gpubench_add_executable(softplus ${gpubench_SOURCE_DIR}/examples/minimal/softplus.cu)
