#!/bin/sh
# Usage: current_loader.sh FOLDER COMMAND...
# Runs the command with conda-forge's Level Zero loader, which is installed in FOLDER the first time.
set -eu
folder=$1
shift
if [ ! -e "$folder/lib/libze_loader.so.1" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Skipped: micromamba isn't installed, and the current loader comes from conda-forge."
    exit 77
  fi
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge level-zero
fi
echo "Loader: $(basename "$(readlink -f "$folder/lib/libze_loader.so.1")")"
# The loader needs the newer C++ runtime that comes with it.
export LD_LIBRARY_PATH="$folder/lib:${LD_LIBRARY_PATH:-}"
exec "$@"
