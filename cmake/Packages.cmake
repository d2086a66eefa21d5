# `cpack` in the build folder makes a .tar.gz and, on Debian or Ubuntu, a .deb.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_VENDOR "The gpubench project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Runs the same verified work on serial CPU, OpenMP and CUDA across a sweep of
sizes, and says from what size the GPU pays, and why.")
set(CPACK_PACKAGE_FILE_NAME gpubench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

find_program(GPUBENCH_DPKG_QUERY dpkg-query)
if(GPUBENCH_DPKG_QUERY)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

  # dpkg-shlibdeps sees only what is linked, and these are loaded.
  set(depends python3 python3-matplotlib)
  foreach(library IN LISTS GPUBENCH_LOADED_FILES)
    file(REAL_PATH ${library} file)
    execute_process(COMMAND ${GPUBENCH_DPKG_QUERY} --search ${file} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([a-z0-9][a-z0-9.+-]+):")
      list(APPEND depends ${CMAKE_MATCH_1})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES depends)
  list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  # For building your own workloads.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22), g++, make, libbenchmark-dev, libfmt-dev")
endif()

if(GPUBENCH_HAS_CUDA AND NOT GPUBENCH_ALL_GPUS)
  set(CPACK_GPUBENCH_ONLY_FOR "${CMAKE_CUDA_ARCHITECTURES}")
endif()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/CheckPackage.cmake)

include(CPack)
