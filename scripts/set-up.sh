#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and builds into build/. Arguments go to CMake.
# SCOPE says what for: histc, all workloads, or (by default) the tests too. TARGET builds one target.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
exec >&2

scope=${SCOPE:-tests}
choice=build/cuda-choice
packages=(g++ make cmake libbenchmark-dev libcli11-dev libfmt-dev nlohmann-json3-dev)
cuda_parts=compiler
settings=()
if [ "$scope" != histc ]; then
  packages+=(libopenblas-dev libfftw3-dev libhwy-dev)
  cuda_parts=all
fi
if [ "$scope" = tests ]; then
  packages+=(dpkg-dev file git libgmock-dev libgtest-dev libbenchmark-tools
    python3-jsonschema python3-markdown-it python3-matplotlib python3-numpy python3-pytest python3-scipy python3-yaml)
  settings=(-DGPUBENCH_TESTS=ON)
elif [ ! -f build/CTestTestfile.cmake ]; then
  settings=(-DGPUBENCH_TESTS=OFF)
fi
settings+=("$@")

# Only a new build folder heeds it.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi

# Also when CMake is too old to get as far as CUDA, as on a Jetson Nano.
end_with_notice() {
  if [ $? != 0 ] && [ -z "$configured" ] && [ ! -d $choice ]; then scripts/choose-cuda.sh $choice; fi
  if [ -s $choice/notice ]; then echo && cat $choice/notice; fi
}
configured=''
rm -rf $choice
trap end_with_notice EXIT

echo "==> Step 1 of 3: installing what is missing"
if [ "${CONDA_DEFAULT_ENV:-}" != gpubench ]; then install_packages "${packages[@]}"; fi # or it has them
if [ "$scope" = tests ]; then install_python_requirements; fi
if [ $cuda_parts = all ]; then complete_cuda; fi

echo "==> Step 2 of 3: configuring"
cmake -B build "${settings[@]}" || [ -s $choice/install ]
if [ -s $choice/install ]; then
  "install_cuda_$(<$choice/install)" $cuda_parts || echo "Could not install CUDA; trying without."
  cmake -B build "${settings[@]}"
fi
configured=yes

echo "==> Step 3 of 3: building"
cmake --build build --parallel "$(nproc)" ${TARGET:+--target "$TARGET"}
