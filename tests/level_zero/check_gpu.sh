#!/usr/bin/env bash
# Builds the library and runs the Level Zero tests, the conformance suite and random programs on this machine's first
# Level Zero device. ZE_AFFINITY_MASK chooses another.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
install_test_packages
cmake --preset release >/dev/null
cmake --build --preset release --target interop-info level_zero_backend conformance random_programs

export INTEROP_DEVICE=level_zero:0
build/release/tools/interop-info
status=0
build/release/tests/stress/random_programs --count 2000 level_zero:0 || exit
build/release/tests/level_zero/level_zero_backend || status=1
build/release/tests/conformance/conformance --batch || status=1
if ((status == 0)); then echo "Level Zero passed on $INTEROP_DEVICE."; else echo "Level Zero FAILED."; fi
exit "$status"
