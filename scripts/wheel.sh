#!/usr/bin/env bash
# Builds into dist/ a wheel for the first python3 that needs no compiler and serves every GPU.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages g++ libbenchmark-dev libcli11-dev libfmt-dev nlohmann-json3-dev libopenblas-dev \
  libhwy-dev python3-dev
has_nvcc || install_cuda_compiler
pip_install auditwheel patchelf

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Without FFTW, whose licence would cover the whole wheel.
CMAKE_ARGS="-DGPUBENCH_ALL_GPUS=ON -DGPUBENCH_FFTW_HEADERS=OFF $*" \
  .deps/venv/bin/pip wheel --no-deps --wheel-dir "$scratch" .
PATH=$PWD/.deps/venv/bin:$PATH auditwheel repair --wheel-dir dist "$scratch"/*.whl
