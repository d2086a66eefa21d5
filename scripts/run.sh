#!/usr/bin/env bash
# Sets up, builds and runs gpubench with these arguments; with none, the histogram sweep.
set -euo pipefail
root=$(dirname "$0")/..

scope=workloads
if [ $# = 0 ]; then
  scope=histc
  set -- --filter=histc --sizes=1e1..1e8
fi
SCOPE=$scope TARGET=gpubench "$root/scripts/set-up.sh"

echo "==> Running gpubench $*" >&2
notice=$root/build/cuda-choice/notice
[ -s "$notice" ] || exec "$root/build/gpubench" "$@"
trap 'echo >&2; cat "$notice" >&2' EXIT
"$root/build/gpubench" "$@"
