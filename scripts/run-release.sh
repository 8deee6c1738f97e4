# shellcheck shell=bash
# shellcheck source=scripts/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# run_release FOLDER/TARGET ARGUMENT...: installs what is missing, builds one program as it is shipped, and runs it.
run_release() {
  local build=$packages_root/build/run program=$1
  shift
  {
    install_build_packages
    cmake -S "$packages_root" --preset release -B "$build" -DBUILD_TESTING=OFF | sed -n 's/^-- libinterop: //p'
    cmake --build "$build" --target "${program##*/}"
  } >&2
  exec "$build/$program" "$@"
}
