# cpack reads this first. An ordinary build suits only the GPU of the machine that made it.
if(CPACK_GPUBENCH_ONLY_FOR AND CPACK_INSTALL_CMAKE_PROJECTS AND NOT GPUBENCH_SOME_GPUS)
  message(FATAL_ERROR
    "This build is for CUDA architecture ${CPACK_GPUBENCH_ONLY_FOR} only. For a package, build with "
    "-DGPUBENCH_ALL_GPUS=ON. To pack it as it is, run cpack -D GPUBENCH_SOME_GPUS=ON.")
endif()
