#!/usr/bin/env bash
# Records the runs in results/ on this machine's GPU, or only those named, as in "record.sh histc".
# Then it draws the pictures and writes the manual's tables. It needs a finished build/.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PATH=$PWD/build:$work/softplus:$work/heat:$PATH
unset OPENBLAS_CORETYPE  # which can hold OpenBLAS to kernels older than the CPU
sweep_only=(--transfer=pinned --no-ceilings --no-refine)

build_example() {
  cmake --install build --prefix "$work/installed"
  cmake -S "examples/$1" -B "$work/$2" -DCMAKE_PREFIX_PATH="$work/installed"
  cmake --build "$work/$2"
}

run() {
  local name=$1
  shift
  case $name in
    all) gpubench --dtype=all "$@" ;;
    machine) gpubench machine "$@" ;;
    histc) gpubench --filter=histc --sizes=1e1..1e8 "$@" ;;
    fill) gpubench --filter=fill --transfer=all "$@" ;;
    smallgemm) gpubench --filter=smallgemm --variants=all --sizes=2^8..2^20:x4 "${sweep_only[@]}" "$@" ;;
    chains) gpubench --filter=chase --sizes=1e7 --param=chains=100..1e6 "${sweep_only[@]}" "$@" ;;
    types)
      gpubench --filter=intensity --dtype=all --sizes=1e7 --param=ops=1024 --variants=openmp,cuda \
        "${sweep_only[@]}" "$@"
      ;;
    conv-long)
      gpubench --filter=^conv --sizes=705830 --param=taps=794029 --variants=cuda,cuda-fma,cuda-naive \
        --max-time=60 "${sweep_only[@]}" "$@"
      ;;
    softplus) build_example minimal softplus && softplus "$@" ;;
    heat) build_example stencil heat && heat "$@" ;;
    *) echo "record.sh: there is no run '$name'; choose among ${every[*]}" >&2 && return 2 ;;
  esac
}

every=(all machine histc fill smallgemm types chains conv-long softplus heat)
for name in "${@:-${every[@]}}"; do
  run "$name" --require-gpu --json="$work/run.json"
  if [[ $name == all ]] && grep -q 'NVIDIA H100' "$work/run.json"; then name=all-h100; fi
  python3 -m json.tool --compact "$work/run.json" "results/$name.json"
done
scripts/figures.py
