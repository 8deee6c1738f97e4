# shellcheck shell=bash
# Installs what is missing on Debian or Ubuntu. Source it, then call install_build_packages or install_test_packages.

packages_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
packages_python=$packages_root/build/python

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages NAME...
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get, so it needs its own packages for: $*" >&2
    return
  fi
  local name missing=()
  for name; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$name" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# install_python_packages REQUIREMENT...: into build/python.
install_python_packages() {
  install_packages python3-venv &&
    { [[ -x $packages_python/bin/pip ]] || /usr/bin/python3 -m venv "$packages_python"; } &&
    "$packages_python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# The distributions keep CUDA outside their main archive, and NVIDIA's wheels have the two headers needed.
install_cuda_headers() {
  local prefix
  for prefix in "${CUDA_PATH-}" "${CUDA_HOME-}" "$(dirname "$(command -v nvcc)")/.." /usr/local/cuda /opt/cuda /usr; do
    grep -qs cuGetProcAddress_v2 "$prefix/include/cuda.h" && [[ -e $prefix/include/nvrtc.h ]] && return
  done
  if install_python_packages 'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-nvrtc==13.0.*'; then
    CUDA_PATH=$(echo "$packages_python"/lib/python3*/site-packages/nvidia/cu13)
    export CUDA_PATH
  else
    echo "CUDA is skipped: there is no toolkit of version 12 or later, and NVIDIA's wheels couldn't be fetched." >&2
  fi
}

# Enough to build every backend and to run on the CPU.
install_build_packages() {
  install_packages gcc g++ make cmake ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd libze-dev \
    libdlpack-dev && install_cuda_headers
}

install_test_packages() {
  install_build_packages &&
    install_packages abigail-tools clang clang-format-14 clang-tidy-14 doxygen dpkg-dev file gcovr git \
      intel-opencl-icd libclblast-dev libclang-rt-dev libcriterion-dev libopenmpi-dev libvkfft-dev libvulkan-dev \
      llvm-spirv-14 oclgrind openmpi-bin python3-dev shellcheck valgrind &&
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross lld &&
    install_python_packages ruff==0.17.8 mypy==2.5.0 'numpy==2.*' 'pytest==9.*' 'build==1.*' pyopencl jax &&
    install_python_packages nvidia-cuda-nvdisasm==13.4.92 &&
    install_python_packages --no-deps apache-tvm-ffi==0.1.16 && # for its dlpack.h, which is newer than Debian's
    export PATH=$packages_python/bin:$PATH
}
