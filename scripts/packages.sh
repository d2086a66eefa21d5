# shellcheck shell=bash
# Installing helpers, for scripts that run in the repository's root.

# Asks for a password only at a terminal.
as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif [ -t 0 ]; then
    sudo "$@"
  else
    sudo --non-interactive "$@"
  fi
}

# Gives up soon where there is no network.
apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y \
    -o Acquire::Retries=0 -o Acquire::http::Timeout=10 -o Acquire::https::Timeout=10 "$@" >&2
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Not Debian or Ubuntu: install the likes of these yourself: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  # Some may be there by other means, or not needed; if one really lacks, CMake names it.
  apt_get update && apt_get install --no-install-recommends "${missing[@]}" ||
    echo "Could not install them; trying without." >&2
}

# Python's packages go into .deps/, and leave the system alone.
pip_install() {
  if [ ! -x .deps/venv/bin/pip ]; then
    install_packages python3-venv
    python3 -m venv .deps/venv || return
  fi
  .deps/venv/bin/pip install --quiet --retries 1 "$@" >&2
}

# For the Python package, unless the first Python has them.
install_python_requirements() {
  if python3 -c "import $(sed '/^#/d; s/-/./' python/requirements.txt | paste -sd,)" 2>/dev/null; then return; fi
  install_packages python3-dev
  pip_install --timeout 10 --requirement python/requirements.txt ||
    echo "Could not install python/requirements.txt; trying without." >&2
}

has_nvcc() {
  command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ] || [ -x .deps/cuda/bin/nvcc ]
}

# The two below need no root, and leave the driver alone. They install the "compiler" and runtime,
# or "all", which adds the maths libraries.

# NVIDIA's own wheels.
install_cuda_13() {
  # Unless named, crt and nvvm come from the newest release, whose output this nvcc cannot assemble.
  local parts=nvcc,crt,nvvm,cudart,cccl,culibos,nvtx version=13.0.2
  [ "$1" = compiler ] || parts+=,cublas,cufft,curand,cusolver,cusparse,nvjitlink,nvrtc
  # From 2.42, glibc declares rsqrt, in a way that CUDA accepts from 13.2.
  if [[ $(getconf GNU_LIBC_VERSION) =~ 2\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 42)); then version=13.2.2; fi
  announce_cuda "$version" "$1" .deps/cuda
  pip_install --upgrade --target .deps/wheels "cuda-toolkit[$parts]==$version" || return
  ln -sfn lib .deps/wheels/nvidia/cu13/lib64
  ln -sfn libcudart.so.13 .deps/wheels/nvidia/cu13/lib/libcudart.so
  ln -sfn wheels/nvidia/cu13 .deps/cuda
}

# From conda-forge, as the wheels of CUDA 12 have no nvcc.
install_cuda_12() {
  local conda action=create parts=(cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-nvtx-dev)
  conda=$(type -P micromamba || type -P mamba || type -P conda) || return
  [ "$1" = compiler ] || parts+=(libcublas-dev libcufft-dev libcurand-dev libcusolver-dev libcusparse-dev)
  [ ! -d .deps/cuda-12/conda-meta ] || action=install
  announce_cuda 12.9 "$1" .deps/cuda-12
  "$conda" $action --yes --prefix "$PWD/.deps/cuda-12" --override-channels --channel conda-forge \
    "${parts[@]}" >&2
}

announce_cuda() {
  local what='compiler'
  [ "$2" = compiler ] || what='compiler and maths libraries (2 to 3 GB)'
  echo "Installing the CUDA $1 $what into $3" >&2
}

install_cuda_compiler() {
  install_cuda_13 all
}

# Adds the maths libraries to a compiler that was installed without them.
complete_cuda() {
  if [ -x .deps/cuda/bin/nvcc ] && [ ! -e .deps/cuda/include/cublas_v2.h ]; then
    install_cuda_13 all
  elif [ -x .deps/cuda-12/bin/nvcc ] && [ ! -e .deps/cuda-12/lib/libcublas.so ]; then
    install_cuda_12 all
  fi || echo "Could not install NVIDIA's maths libraries; trying without." >&2
}
