# The code that reads what users give, built again under AddressSanitizer and UBSan.
set(flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=address,undefined)
check_cxx_source_compiles("int main() {}" GPUBENCH_HAS_SANITIZERS)
if(NOT GPUBENCH_HAS_SANITIZERS)
  message(STATUS "The compiler has no sanitizers; the readers are tested without them")
  set(flags "")
endif()

# The harness has these folders as one object, which would clash with a part of it.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB sources CONFIGURE_DEPENDS ${src}/io/*.cpp ${src}/model/*.cpp ${src}/saved/*.cpp
     ${src}/findings/*.cpp ${src}/render/*.cpp)
add_library(gpubench_readers OBJECT ${sources} properties.cpp)
gpubench_compile_quickly(gpubench_readers -O0)
target_link_libraries(gpubench_readers PUBLIC gpubench_harness gpubench_flags)
target_compile_options(gpubench_readers PUBLIC ${flags} -O0 -g1 $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_compile_definitions(gpubench_readers PUBLIC _GLIBCXX_ASSERTIONS PRIVATE GPUBENCH_BIN_TO_DATA="")
target_link_options(gpubench_readers PUBLIC ${flags})

add_executable(gpubench_reader_tests property_test.cpp)
target_link_libraries(gpubench_reader_tests PRIVATE gpubench_readers GTest::gtest_main)
target_compile_definitions(gpubench_reader_tests PRIVATE
                           KEPT_RUN="${PROJECT_SOURCE_DIR}/tests/data/format-1.json")
set(properties TIMEOUT 300)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  # It destroys no member of an aggregate whose later initialiser throws (GCC bug 66139).
  list(APPEND properties ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()
gtest_discover_tests(gpubench_reader_tests DISCOVERY_MODE PRE_TEST PROPERTIES ${properties})

# With Clang: cmake --build build --target gpubench_fuzz. See docs/development.md.
add_executable(gpubench_fuzz EXCLUDE_FROM_ALL fuzz.cpp)
target_link_libraries(gpubench_fuzz PRIVATE gpubench_readers)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND GPUBENCH_HAS_SANITIZERS)
  target_compile_options(gpubench_readers PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(gpubench_fuzz PRIVATE -fsanitize=fuzzer)
endif()
