#!/usr/bin/env bash
# Builds into dist/ a wheel for the first python3 that needs no compiler and serves every GPU.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

bundled=(libbenchmark-dev libcli11-dev libfmt-dev libgomp1 libhwy-dev nlohmann-json3-dev)
install_packages g++ libopenblas-dev python3-dev "${bundled[@]}"
has_nvcc || install_cuda_compiler
pip_install auditwheel nanobind patchelf wheel

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Without FFTW, whose licence would cover the whole wheel.
CMAKE_ARGS="-DGPUBENCH_ALL_GPUS=ON -DGPUBENCH_FFTW_HEADERS=OFF $*" \
  .deps/venv/bin/pip wheel --no-deps --wheel-dir "$scratch" .
PATH=$PWD/.deps/venv/bin:$PATH
auditwheel repair --wheel-dir "$scratch/repaired" "$scratch"/*.whl

# The libraries in the wheel ask that their licences go with them.
wheel unpack --dest "$scratch/unpacked" "$scratch"/repaired/*.whl
licences=$(echo "$scratch"/unpacked/*/*.dist-info/licenses)
add_licence() { cp "$2" "$licences/$1" || echo "Add the licence of $1 before you distribute the wheel." >&2; }
add_licence nanobind .deps/venv/lib/*/site-packages/nanobind-*/licenses/LICENSE
for package in "${bundled[@]}"; do add_licence "$package" "/usr/share/doc/$package/copyright"; done
for cited in Apache-2.0 GPL-3; do add_licence $cited /usr/share/common-licenses/$cited; done
mkdir -p dist
wheel pack --dest-dir dist "$scratch"/unpacked/*
