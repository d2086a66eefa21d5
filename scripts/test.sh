#!/usr/bin/env bash
# Sets up, builds and runs the tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/set-up.sh "$@"
notice=build/cuda-choice/notice
trap '[ ! -s $notice ] || cat $notice >&2' EXIT
# Most tests keep one or two threads busy.
ctest --test-dir build --output-on-failure --parallel $((1 + $(nproc) / 2))
