# Caches as `result` the first Python that can run `imports`, if there is one. Debian's packages are
# for the system's, which need not be the first on PATH; the scripts install others into .deps/.
function(gpubench_find_python result imports)
  find_program(first_python python3 NO_CACHE)
  foreach(python ${first_python} /usr/bin/python3 ${PROJECT_SOURCE_DIR}/.deps/venv/bin/python)
    if(NOT ${result})
      execute_process(COMMAND ${python} -c "${imports}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
      if(NOT failed)
        set(${result} ${python} CACHE FILEPATH "A Python that can ${imports}" FORCE)
      endif()
    endif()
  endforeach()
endfunction()
