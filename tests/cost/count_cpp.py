#!/usr/bin/env python3
"""Counts the instructions of one launch from C and from C++, in the caller and the library, and compares them."""

import argparse
import sys
import tempfile
from pathlib import Path

from count import ROOT, measure

MOST_EXTRA = 0.05
LAUNCHES = ("buffers", "mixed")  # of languages.cpp


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", help="default: build/release")
    build = parser.parse_args().build.resolve()
    program = build / "tests/cost/cost_languages"
    if not program.is_file():
        parser.error(f"there is no file {program}; `cmake --build --preset release` builds the default one")

    with tempfile.TemporaryDirectory() as folder:
        costs = measure(program, [], build, (build / "libinterop.so").resolve(), Path(folder))
    if not all(cost.caller for cost in costs.values()):
        sys.exit(f"no instruction of {program} was counted")
    print(f"{'launch':10} {'C':>6} {'C++':>6} {'extra':>7} {'limit':>6}")
    failed = False
    for name in LAUNCHES:
        c, cpp = (cost.total() + round(cost.caller) for cost in (costs[f"{name}_c"], costs[f"{name}_cpp"]))
        is_over = cpp > c * (1 + MOST_EXTRA)
        failed |= is_over
        print(f"{name:10} {c:6} {cpp:6} {cpp / c - 1:7.1%} {MOST_EXTRA:6.0%}{'  TOO MANY' if is_over else ''}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
