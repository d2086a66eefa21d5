#!/usr/bin/env bash
# Checks the format, lint and types of everything. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages clang-format-19 clang-tidy-22 libomp-22-dev shellcheck git
pip_install ruff==0.17.8 mypy==2.5.0 types-tqdm --requirement python/requirements.txt

files() { git ls-files --cached --others --exclude-standard -z "$@"; }

files '*.sh' '*.bash' .ci/run | xargs -0 shellcheck -x
PATH=$PATH:$PWD/.deps/actionlint/bin
if ! command -v actionlint >/dev/null && command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.deps/actionlint" --channel conda-forge actionlint
fi
if command -v actionlint >/dev/null; then
  actionlint
else
  echo "The workflows are not checked: install actionlint, or micromamba to fetch it." >&2
fi
.deps/venv/bin/ruff format --check .
.deps/venv/bin/ruff check .
.deps/venv/bin/mypy
files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror

# Clang cannot read nvcc's command lines, and wants two headers that a CUDA 13 install may lack.
cuda=$(sed -n 's|^CMAKE_CUDA_COMPILER:[A-Z]*=\(.*\)/bin/nvcc$|\1|p' build/CMakeCache.txt)
if [ -n "$cuda" ]; then
  mkdir -p build/lint
  touch build/lint/{texture_fetch_functions.h,curand_mtgp32_kernel.h}
  files '*.cu' | xargs -0 -P "$(nproc)" -I{} clang-tidy-22 --quiet {} -- -x cuda -std=c++20 \
    --cuda-host-only --cuda-path="$cuda" --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version -nocudalib \
    -I. -Iinclude -Ibuild/generated -DGPUBENCH_WITH_CUDA=1 \
    -isystem "$cuda/include/cccl" -idirafter build/lint
fi
files '*.cpp' | xargs -0 .deps/venv/bin/python scripts/tidy.py
