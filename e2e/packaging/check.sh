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
consume_prefix moved "$work/after"

# Unpacked rather than installed, to leave the machine as it is.
quietly cpack --config "$build/CPackConfig.cmake" -B packages
[[ $(dpkg-deb --field packages/*.deb Depends) == libc6* ]] || fail "The .deb doesn't state what it depends on."
dpkg-deb --extract packages/*.deb deb
consume_prefix deb "$work/deb/usr"

quietly cpack --config "$build/CPackSourceConfig.cmake" -B packages
mkdir source
tar -xf packages/*.tar.gz -C source --strip-components=1
[[ ! -e source/build && ! -e source/.git ]] || fail "The tarball holds more than the source."
quietly cmake -GNinja -S source -B tarball-build -DCMAKE_BUILD_TYPE=Debug -DBUILD_TESTING=OFF
if grep '^[A-Z_]*CRITERION' tarball-build/CMakeCache.txt; then fail "BUILD_TESTING=OFF looks for Criterion."; fi
quietly cmake --build tarball-build
quietly cmake --install tarball-build --prefix "$work/tarball"
consume_prefix tarball "$work/tarball"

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
}

as_subproject strict -G'Ninja Multi-Config' -DCMAKE_CONFIGURATION_TYPES='Release;Debug'
# OpenCL drivers leak, and Intel's opens libraries in a way that the sanitizer refuses.
ASAN_OPTIONS=detect_leaks=0 NEOReadDebugKeys=1 DisableDeepBind=1 \
  as_subproject sanitized -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug
