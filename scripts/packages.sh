# shellcheck shell=bash
# Installing helpers, for scripts that run in the repository's root.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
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
  as_root apt-get update -qq >&2 &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${missing[@]}" >&2 ||
    echo "Could not install them; trying without." >&2
}

# Python's packages go into .deps/, and leave the system alone.
pip_install() {
  if [ ! -x .deps/venv/bin/pip ]; then
    install_packages python3-venv
    python3 -m venv .deps/venv
  fi
  .deps/venv/bin/pip install --quiet "$@" >&2
}

has_nvcc() {
  command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ] || [ -x .deps/cuda/bin/nvcc ]
}

driver_supports_cuda_13() {
  local version
  version=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) &&
    [ "${version%%.*}" -ge 580 ]
}

# NVIDIA's own wheels: the compiler, runtime and maths libraries, with no root and no change to the driver.
install_cuda_compiler() {
  echo "Installing the CUDA 13 compiler and libraries (2 GB) into .deps/cuda" >&2
  # Unless named, crt and nvvm come from the newest release, whose output this nvcc cannot assemble.
  pip_install --upgrade --target .deps/wheels \
    'cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,culibos,cublas,cufft,curand,cusolver,cusparse,nvjitlink,nvrtc]==13.0.2'
  ln -sfn lib .deps/wheels/nvidia/cu13/lib64
  ln -sfn libcudart.so.13 .deps/wheels/nvidia/cu13/lib/libcudart.so
  ln -sfn wheels/nvidia/cu13 .deps/cuda
}
