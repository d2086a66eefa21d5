#!/usr/bin/env bash
# Records results/ on this machine's GPU, or only the runs named, as in "record.sh histc".
# It needs a finished build/, PyTorch, CuPy, Numba and JAX. Run scripts/figures.py afterwards.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PATH=$PWD/build:$PATH
export PYTHONPATH=$PWD/build/python${PYTHONPATH:+:$PYTHONPATH}
unset OPENBLAS_CORETYPE  # which can hold OpenBLAS to kernels older than the CPU
sweep_only=(--transfer=pinned --no-ceilings --no-refine)
close='(gemm|lu|fft)$' # both sides call much the same library, so noise hides the difference

measure() {
  gpubench "$@" --require-gpu --json="$work/run.json"
  python3 -m json.tool --compact "$work/run.json" "results/$name.json"
}

keep() {
  "${@:2}" >"$work/output"
  cp "$work/output" "results/$name.$1"
}

why() { (cd examples/why && gpubench why image_entropy.py 2>&1); }

every=(plain all machine histc fill smallgemm types chains conv-long
  why why-trials why-cost why-memory
  model models fixes uploads peers close-peers repeats)
for name in "${@:-${every[@]}}"; do
  SECONDS=0
  case $name in
    plain) measure ;;
    all) measure --dtype=all --variants=openmp-tuned,cuda --no-refine ;;
    machine) measure machine ;;
    histc) measure --filter=histc --sizes=1e1..1e8 ;;
    fill) measure --filter=fill --sizes=1e4..1e8:x100 --transfer=all --no-refine ;;
    smallgemm) measure --filter=smallgemm --variants=all --sizes=2^20 "${sweep_only[@]}" ;;
    chains) measure --filter=chase --sizes=1e7 --param=chains=100..1e6 --variants=openmp,cuda "${sweep_only[@]}" ;;
    types)
      measure --filter=intensity --dtype=all --sizes=1e7 --param=ops=1024 --variants=openmp,cuda \
        "${sweep_only[@]}"
      ;;
    conv-long)
      measure --filter=^conv --sizes=705830 --param=taps=794029 --variants=cuda,cuda-fma,cuda-naive \
        --max-time=60 --benchmark_filter='h2d|compute|d2h' "${sweep_only[@]}"
      ;;
    why) keep txt why ;;
    why-trials) keep md python3 scripts/why_trials.py ;;
    why-cost) keep md python3 scripts/why_cost.py ;;
    why-memory) keep md python3 scripts/why_cost.py --memory ;;
    model) keep txt python3 examples/model.py ;;
    models) keep md python3 scripts/races/models.py ;;
    fixes) keep md python3 scripts/races/fix_gains.py ;;
    uploads) keep md python3 scripts/races/upload_rates.py ;;
    peers) keep md python3 scripts/peers.py --rounds=1 --filter="^(?!$close)" ;;
    close-peers) keep md python3 scripts/peers.py --rounds=5 --filter="^$close" ;;
    repeats) keep md python3 scripts/repeats.py ;;
    *) echo "record.sh: there is no run '$name'; choose among ${every[*]}" >&2 && exit 2 ;;
  esac
  echo "record.sh: $name took $SECONDS s" >&2
done
