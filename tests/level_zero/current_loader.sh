#!/bin/sh
# Usage: current_loader.sh FOLDER COMMAND...
# Runs the command with conda-forge's Level Zero loader, which is installed in FOLDER the first time.
set -eu
folder=$1
shift
if [ ! -e "$folder/loader/libze_loader.so.1" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Skipped: micromamba isn't installed, and the current loader comes from conda-forge."
    exit 77
  fi
  micromamba create --yes --quiet --prefix "$folder/prefix" --override-channels --channel conda-forge level-zero
  # Only the loader and its layers go on the library path, not conda's own C++ runtime.
  mkdir -p "$folder/loader"
  ln -sf "$folder"/prefix/lib/libze_*.so.1 "$folder/loader"
fi
echo "Loader: $(basename "$(readlink -f "$folder/loader/libze_loader.so.1")")"
export LD_LIBRARY_PATH="$folder/loader:${LD_LIBRARY_PATH:-}"
exec "$@"
