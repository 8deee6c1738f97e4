#!/usr/bin/env bash
# check.sh BUILD: packages a finished build, and gets the library to a program outside the checkout in every way.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir consumer
cp "$here/CMakeLists.txt" "$here"/*.cmake "$here"/../basic/{portable.c,job.h,check.h} consumer

quietly() {
  "$@" >log 2>&1 || { cat log && return 1; }
}

fail() {
  echo "$*" >&2
  exit 1
}

# consume NAME CMAKE_OPTION...
consume() {
  echo "-- $1"
  quietly env CMAKE_GENERATOR=Ninja cmake -S consumer -B "$1-consumer" "${@:2}"
  quietly cmake --build "$1-consumer"
  "$1-consumer/consumer"
}

# consume_prefix NAME PREFIX: through CMake and through pkg-config, and the installed tool too.
consume_prefix() {
  local libdir flags
  libdir=$(dirname "$(find "$2" -name libinterop.so)")
  consume "$1" -DCMAKE_PREFIX_PATH="$2"
  [[ $(ldd "$1-consumer/consumer") == *"$libdir/libinterop.so"* ]] || fail "$1: another libinterop was used"

  read -ra flags <<<"$(PKG_CONFIG_LIBDIR=$libdir/pkgconfig pkg-config --cflags --libs interop-experimental)"
  [[ ${flags[*]} == *-DINTEROP_EXPERIMENTAL* ]] || fail "$1: interop-experimental.pc lacks the macro"
  cc consumer/portable.c "${flags[@]}" -Wl,-rpath,"$libdir" -o "$1-pkg-config"
  "./$1-pkg-config"
  "$2/bin/interop-info" --version
  "$2/bin/interop-check" --version
}

quietly cmake --install "$build" --prefix "$work/before"
mv before after
if grep -rlF -e "$work/before" -e "$build" -e "${here%/e2e/packaging}/" --include='*.cmake' --include='*.pc' after; then
  fail "These installed files name a path of this machine."
fi
if grep -rlF "$work/before" after; then fail "These installed files name their prefix."; fi
consume_prefix moved "$work/after"

# has_unwind_table FUNCTION: in the release build.
frames=$(readelf --debug-dump=frames "$build/libinterop.so")
has_unwind_table() {
  local address
  address=$(nm "$build/libinterop.so" | awk -v name="$1" '$3 == name { print $1 }')
  [[ $address ]] || fail "The library has no function $1."
  [[ $frames == *"pc=$address.."* ]]
}
for function in interop_queue_{launch,native_command,wait} interop_buffer_release; do
  has_unwind_table "$function" || fail "A backtrace from a callback or a deleter would stop in $function."
done
if has_unwind_table trace_start; then fail "The seldom used parts have unwind tables."; fi

# Unpacked rather than installed, to leave the machine as it is.
quietly cpack --config "$build/CPackConfig.cmake" -B packages
[[ $(dpkg-deb --field packages/*.deb Depends) == libc6* ]] || fail "The .deb doesn't state what it depends on."
dpkg-deb --extract packages/*.deb deb
compgen -G 'deb/usr/share/doc/*/kernels.md' >/dev/null || fail "The .deb lacks the manual."
consume_prefix deb "$work/deb/usr"

quietly cpack --config "$build/CPackSourceConfig.cmake" -B packages
mkdir source
tar -xf packages/*.tar.gz -C source --strip-components=1
[[ ! -e source/build && ! -e source/.git ]] || fail "The tarball holds more than the source."

# This build has the defaults, except that it is as if DLPack's header were missing.
quietly cmake -GNinja -S source -B tarball-build -DBUILD_TESTING=OFF -DINTEROP_PACK_RELOCATIONS=OFF \
  -DINTEROP_DLPACK_INCLUDE_DIR=OFF
grep -q 'skipping dlpack; install libdlpack-dev' log || fail "CMake doesn't name the package of a skipped part."
grep -q '^CMAKE_BUILD_TYPE:STRING=Release$' tarball-build/CMakeCache.txt || fail "The default isn't a release build."
grep -q 'FLAGS = .*-flto=' tarball-build/build.ninja || fail "A release build lacks link-time optimization."
if grep -m1 pack-relative-relocs tarball-build/build.ninja; then fail "INTEROP_PACK_RELOCATIONS=OFF has no effect."; fi
quietly cmake -B tarball-build -S source -DCMAKE_BUILD_TYPE=Debug
if grep '^[A-Z_]*CRITERION' tarball-build/CMakeCache.txt; then fail "BUILD_TESTING=OFF looks for Criterion."; fi
quietly cmake --build tarball-build
quietly cmake --install tarball-build --prefix "$work/tarball"
consume_prefix tarball "$work/tarball"
[[ ! -e tarball/include/interop/dlpack.h ]] || fail "The header of a skipped part is installed."
grep -q 'define INTEROP_HAS_DLPACK 0' tarball/include/interop/config.h || fail "config.h claims a skipped part."

# Only configured: for Python, with debug information, and as if Level Zero's headers were missing.
mkdir -p new/dlpack
echo DLPackExchangeAPIHeader >new/dlpack/dlpack.h
quietly cmake -B tarball-build -S source -DINTEROP_PYTHON=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo \
  -DINTEROP_DLPACK_INCLUDE_DIR="$work/new" -DINTEROP_LEVEL_ZERO_INCLUDE_DIR=OFF
grep -A1 '^CMake Warning' log | grep -q 'package will lack.*level_zero' || fail "pip -v wouldn't show a skipped backend."
if grep -m1 'unwind-tables' tarball-build/build.ninja; then fail "RelWithDebInfo leaves out unwind tables."; fi

# found_cuda_headers VERSION ENV_OR_CMAKE_SETTING: prints what the build finds, with that version in ./cuda.
found_cuda_headers() {
  local variables=() options=()
  if [[ $2 == -D* ]]; then options=("$2"); else variables=("$2"); fi
  mkdir -p cuda/include
  touch cuda/include/{cudaTypedefs,nvrtc}.h
  echo "#define CUDA_VERSION $1" >cuda/include/cuda.h
  env -u CUDA_PATH -u CUDA_HOME "${variables[@]}" cmake "${options[@]}" -P consumer/cuda_headers.cmake 2>&1
}
for setting in CUDA_PATH CUDA_HOME -DCUDAToolkit_ROOT; do
  [[ $(found_cuda_headers 12000 "$setting=$work/cuda") == "$work/cuda/include" ]] || fail "$setting is ignored."
done
install -D /dev/null cuda/bin/nvcc
[[ $(found_cuda_headers 12000 "PATH=$work/cuda/bin:$PATH") == "$work/cuda/include" ]] || fail "nvcc's folder is ignored."
[[ -z $(found_cuda_headers 11080 "CUDA_PATH=$work/cuda") ]] || fail "The headers of CUDA 11 are accepted."

# A repository of the tarball's files, so that uncommitted changes are checked too.
git -C source init -q -b main
git -C source add -A
git -C source -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Source

exports() {
  nm -D --defined-only --format=just-symbols "$1" | grep ^interop_
}

# as_subproject SETTINGS CMAKE_OPTION...: under the settings in SETTINGS.cmake, in a folder whose name has a space.
as_subproject() {
  consume "$1 parent" -DGIT_URL="file://$work/source" -DSETTINGS="$1.cmake" "${@:2}"
  diff <(exports "$build/libinterop.so") <(exports "$(find "$1 parent-consumer" -name libinterop.so)") ||
    fail "$1: the library exports other functions."
  for folder in tests tools examples bench; do
    [[ ! -e "$1 parent-consumer/_deps/interop-build/$folder" ]] || fail "As a subproject, the library builds $folder."
  done
  grep -rqE -- '-isystem "[^"]*/interop-src/include"' --include='*.ninja' "$1 parent-consumer" ||
    fail "$1: the library's headers don't count as system headers."
  quietly cmake --install "$1 parent-consumer" --prefix "$work/parent"
  [[ ! -e parent ]] || fail "As a subproject, the library installs itself unasked."
}

as_subproject strict -G'Ninja Multi-Config' -DCMAKE_CONFIGURATION_TYPES='Release;Debug'
# OpenCL drivers leak, and Intel's opens libraries in a way that the sanitizer refuses.
ASAN_OPTIONS=detect_leaks=0 NEOReadDebugKeys=1 DisableDeepBind=1 \
  as_subproject sanitized -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug

quietly cmake "sanitized parent-consumer" -DINTEROP_INSTALL=ON -DFETCHCONTENT_FULLY_DISCONNECTED=ON
quietly cmake --install "sanitized parent-consumer" --prefix "$work/parent"
for file in libinterop.so.1 interop.h interop-config.cmake interop.pc wrapper.cmake; do
  [[ $(find parent -name "$file") ]] || fail "With INTEROP_INSTALL, a subproject doesn't install $file."
done
