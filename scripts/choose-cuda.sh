#!/usr/bin/env bash
# Usage: choose-cuda.sh FOLDER [PLACE]...
#
# Chooses a CUDA Toolkit for this machine's GPU, for CMake and set-up.sh. It looks in the PLACEs first.
# Into FOLDER it writes these files, which are empty where they do not apply:
#   nvcc           the compiler
#   architectures  what to compile for, as a CMake list
#   reasons        why other compilers were passed over
#   install        the major version of CUDA that set-up.sh should install
#   notice         for a card that the build will not run on: why, and what to do
#
# It reads CUDACXX (the only compiler to try), CUDAHOSTCXX, CUDAARCHS (a CMake list, or "every") and
# GPUBENCH_CUDA_MAJOR (the only major version to accept).
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/find-gpu.sh
source "$here/find-gpu.sh"

folder=$1
places=("${@:2}")
deps=${here%/*}/.deps
nvcc='' architectures='' reasons='' install=''

dotted() { echo "${1%?}.${1: -1}"; }

candidates() {
  if [ -n "${CUDACXX:-}" ]; then
    type -P "$CUDACXX" || echo "$CUDACXX"
    return
  fi
  local place path
  IFS=: read -ra path <<<"$PATH"
  for place in "${places[@]}" "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${path[@]}" "$system/usr/local/cuda" \
    "$deps"/cuda{,-12} "$system"/usr/local/cuda-* "$system/opt/cuda"; do
    [ -z "$place" ] || type -P "$place/bin/nvcc" "$place/nvcc" || true
  done
}

known_architectures() {
  "$1" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -nu | grep -v '^[35].$'
}

major_version() {
  "$1" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p'
}

# Each why_not_* prints nothing if the compiler passes.
why_not_the_version() {
  local major
  major=$(major_version "$1") || true
  if ((major < 12)); then
    echo "is not from the CUDA Toolkit 12 or later"
  elif ((major != ${GPUBENCH_CUDA_MAJOR:-major})); then
    echo "is from CUDA $major, and this gpubench was built with $GPUBENCH_CUDA_MAJOR"
  fi
}

why_not_the_card() {
  [ -n "$gpu_name" ] || return 0
  local major known
  major=$(major_version "$1")
  mapfile -t known < <(known_architectures "$1")
  if [ -n "$gpu_too_old" ]; then
    echo "cannot compile gpubench for so old a card"
  elif [ -n "$gpu_capability" ] && ((gpu_capability < known[0])); then
    echo "is from CUDA $major, but compute capability $(dotted "$gpu_capability") needs CUDA 12"
  elif [ -n "$gpu_driver" ] && ((major > gpu_cuda)); then
    echo "is from CUDA $major, which $gpu_driver cannot run"
  fi
}

why_not_the_host() {
  local said
  printf '#include <cmath>\n#include <span>\n__global__ void probe(std::span<int>) {}\n' >"$folder/probe.cu"
  if said=$("$1" ${CUDAHOSTCXX:+-ccbin "$CUDAHOSTCXX"} -std=c++20 -c "$folder/probe.cu" \
    -o "$folder/probe.o" 2>&1); then
    return
  elif [[ $said =~ \"(rsqrt|cospi|sinpi)f?\" ]]; then
    echo "declares ${BASH_REMATCH[1]} differently from this glibc, which needs a newer CUDA"
  else
    echo "cannot compile C++20 (CUDAHOSTCXX names another host compiler): $(grep -im1 error <<<"$said" ||
      echo "${said%%$'\n'*}")"
  fi
}

# Takes the first compiler that passes all the given checks.
choose() {
  local candidate check why file
  local -A seen=()
  while read -r candidate; do
    file=$(realpath -m "$candidate")
    [ -z "${seen[$file]:-}" ] || continue
    seen[$file]=yes
    for check in "$@"; do
      why=$("$check" "$candidate")
      if [ -n "$why" ]; then
        reasons+="$candidate $why."$'\n'
        continue 2
      fi
    done
    nvcc=$candidate
    return
  done < <(candidates)
  reasons=${reasons:-$'nvcc was not found.\n'}
}

choose_architectures() {
  local known capability architecture best chosen=()
  mapfile -t known < <(known_architectures "$nvcc")
  if [[ ${CUDAARCHS:-} = every || -z ${CUDAARCHS:-} && -n $gpu_driver && -z $gpu_capability ]]; then
    chosen=("${known[@]/%/-real}" "${known[-1]}-virtual")
  elif [ -n "${CUDAARCHS:-}" ]; then
    chosen=("$CUDAARCHS")
  else
    for capability in "${gpu_capabilities[@]}"; do
      best=''
      for architecture in "${known[@]}"; do
        if ((architecture <= capability)); then best=$architecture; fi
      done
      [[ -z $best || " ${chosen[*]} " = *" $best "* ]] || chosen+=("$best")
    done
  fi
  # The driver compiles PTX for any newer card at start-up.
  architectures=$(IFS=';' && echo "${chosen[*]:-${known[0]}-virtual}")
}

runs_on_the_card() {
  [ -n "$gpu_capability" ] || return 0
  local entry number
  for entry in ${architectures//;/ }; do
    number=${entry//[^0-9]/}
    if ((number <= gpu_capability)) && [[ $entry != *-real || ${number%?} = "${gpu_capability%?}" ]]; then
      return 0
    fi
  done
  return 1
}

# The major version that set-up.sh can install and that would serve the card, unless it is there already.
installable() {
  if ((gpu_cuda >= 13 && ${gpu_capability:-75} >= 75)); then
    [ -e "$deps/cuda/bin/nvcc" ] || echo 13
  elif [ -n "$(type -P micromamba mamba conda)" ]; then
    [ -e "$deps/cuda-12/bin/nvcc" ] || echo 12
  fi
}

advise() {
  local again="${CUDAARCHS:+unset CUDAARCHS && }${CUDACXX:+unset CUDACXX && }rm -rf build && scripts/run.sh"
  if [[ -n $gpu_too_old || -n $gpu_jetson && $gpu_capability -lt 72 ]]; then
    echo "It is too old: gpubench needs compute capability 6.0 and CUDA 12. To estimate what another GPU would do:"
    echo "  build/gpubench predict --bytes-in=400MB --flops=2e8 --from=results/all.json"
  elif [ -n "$gpu_jetson" ] && ((gpu_jetson < 36)); then
    echo "It needs CUDA 12. Flash JetPack 6, or on a Xavier add NVIDIA's CUDA 12.2 upgrade to JetPack 5. Then:"
    echo "  $again"
  elif ((gpu_cuda < 12)); then
    echo "It needs a working driver, of release 525 or later."
    if [ -d "$system/usr/lib/wsl" ]; then
      echo "Install NVIDIA's newest on Windows, and run 'wsl --shutdown' there. Then:"
    else
      echo "Start a container with '--gpus all'. Elsewhere, install one, and restart:"
      echo "  sudo ubuntu-drivers install    # on Debian: sudo apt install nvidia-driver"
    fi
    echo "  $again"
  elif [ -z "$mismatch" ]; then
    echo "It is built for $architectures only. To build for this card:"
    echo "  $again"
  elif [ -n "${GPUBENCH_CUDA_MAJOR:-}" ]; then
    echo "Build gpubench on this machine, and install it again. In its checkout:"
    echo "  $again"
  elif [ -n "${CUDACXX:-}" ]; then
    echo "That compiler was named, or kept from an earlier build. To look for another, or install one:"
    echo "  $again"
  elif [ -n "$gpu_jetson" ]; then
    echo "JetPack has the CUDA Toolkit for it:"
    echo "  sudo apt install nvidia-jetpack && $again"
  elif install=$(installable) && [ -n "$install" ]; then
    echo "With a network, this installs CUDA $install into .deps/, and leaves the driver alone:"
    echo "  $again"
  else
    echo "conda-forge has CUDA 12 with a C++ compiler and C headers that suit it. With conda (from Miniforge):"
    echo "  conda env create -f environment.yml && conda activate gpubench && $again"
  fi
}

mkdir -p "$folder"
find_gpu
choose why_not_the_version why_not_the_card why_not_the_host
mismatch=''
if [ -z "$nvcc" ]; then
  mismatch=$reasons
  # Whoever names the architectures may be building for another machine.
  if [[ -n ${CUDAARCHS:-} && -n $gpu_name ]]; then choose why_not_the_version why_not_the_host; fi
  reasons=$mismatch
fi
[ -z "$nvcc" ] || choose_architectures

if [ -n "$gpu_name" ] && { [[ -n $mismatch || -z $gpu_driver ]] || ! runs_on_the_card; }; then
  echo "This build will not use the GPU: $gpu_name${gpu_capability:+, compute capability $(
    dotted "$gpu_capability")}, ${gpu_driver:-no working driver}."
  printf %s "$mismatch"
  advise
fi >"$folder/notice"
[ -z "$nvcc" ] || install='' # CMake cannot change the compiler of a build folder
for name in nvcc architectures reasons install; do
  printf %s "${!name}" >"$folder/$name"
done
