# All that building, testing and plotting need, without root:
#   conda env create -f environment.yml && conda activate gpubench
name: gpubench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake>=3.22
  - make
  - benchmark
  - cli11
  - fmt
  - nlohmann_json
  - openblas
  - fftw
  - libhwy
  # With no GPU in view, these can go. CUDA 12 works with drivers from release 525.
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-nvtx-dev
  - libcublas-dev
  - libcufft-dev
  - libcurand-dev
  - libcusolver-dev
  - libcusparse-dev
  # Plots and tests
  - gtest
  - gmock
  - python>=3.11
  - jsonschema
  - markdown-it-py
  - cuda-pathfinder
  - matplotlib-base
  - nanobind
  - numba
  - numpy
  - pytest
  - pyyaml
  - scipy
  - threadpoolctl
  - tqdm
