#!/usr/bin/env python3
"""Counts the library's instructions for one operation with callgrind, and fails if a case is past its limit."""

import argparse
import fnmatch
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The cases of operations.c. None means that a case is only reported.
LIMITS = {
    "launch": 430,
    "launch_host_memory": 430,
    "launch_once_shared": 430,
    "launch_once_migrated": 430,
    "launch_views": 430,
    "launch_regions": 430,
    "launch_local": None,
    "launch_event": None,
    "launch_wait": None,
    "launch_borrow": None,
    "wrap": 3100,
    "hop": 880,
    "fill": None,
    "copy": None,
    "native_command": None,
    "opencl_launch": 430,
    "opencl_launch_views": 430,
}


@dataclass
class Cost:
    """Instructions for one operation, by function."""

    own: Counter = field(default_factory=Counter)
    libc: Counter = field(default_factory=Counter)  # in the library's calls to the C library
    caller: float = 0  # in the program itself

    def total(self):
        return round(self.own.total())


def read_dump(path, library, program):
    """Gives the name and cost of the case. valgrind's manual describes the file, under "Callgrind Format"."""
    text = path.read_text()
    name, repeats = re.search(r"^desc: Trigger: Client Request: (\w+) (\d+)$", text, re.MULTILINE).groups()
    cost, position = Cost(), {}
    for line in text.splitlines():
        if not line[:1].isdigit():
            key, _, value = line.partition("=")
            position[key] = value
            continue
        instructions = int(line.split()[1]) / int(repeats)
        is_call, callee_object = position.pop("calls", None), position.pop("cob", "")
        if position["ob"] == str(program) and not is_call:
            cost.caller += instructions
        if position["ob"] != str(library):
            continue
        if not is_call:
            cost.own[position["fn"]] += instructions
        elif re.match(r"libc\.|ld-", Path(callee_object).name):
            cost.libc[position["cfn"].partition("@")[0]] += instructions
    if not cost.own:
        sys.exit(f"{name} ran no instruction of {library}")
    return name, cost


def measure(program, names, build, library, folder):
    (folder / (build / "libinterop.so").readlink().name).symlink_to(library)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("INTEROP_")}
    variables["LD_LIBRARY_PATH"] = f"{folder}:{build}/tests/drivers/cuda/driver"
    variables["OCL_ICD_VENDORS"] = "pocl.icd"
    variables["HWLOC_COMPONENTS"] = "-x86"  # PoCL would warn that this part can't work under valgrind
    variables.setdefault("POCL_CACHE_DIR", str(build / "pocl-cache"))
    options = ["--tool=callgrind", "--quiet", "--instr-atstart=no", "--compress-strings=no", "--compress-pos=no"]
    command = ["valgrind", *options, f"--callgrind-out-file={folder}/dump", program]
    if subprocess.run([*command, *names], env=variables).returncode != 0:
        sys.exit("The operations failed, so nothing was counted.")
    return dict(read_dump(path, library, program) for path in folder.glob("dump.*"))


def print_functions(cost):
    for counter, suffix in ((cost.own, ""), (cost.libc, " (libc)")):
        for function, instructions in counter.most_common():
            print(f"  {instructions:9.1f}  {function}{suffix}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Cases: {', '.join(LIMITS)}.")
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns, such as 'launch*'; default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", help="default: build/release")
    parser.add_argument("--library", type=Path, help="a libinterop.so to count, in place of the build's")
    parser.add_argument("--functions", action="store_true", help="list the instructions of each function too")
    arguments = parser.parse_args()
    for pattern in arguments.cases:
        if not fnmatch.filter(LIMITS, pattern):
            parser.error(f"no case matches '{pattern}'; --help lists them")
    names = [name for name in LIMITS if any(fnmatch.fnmatch(name, pattern) for pattern in arguments.cases)]
    build = arguments.build.resolve()
    library = (arguments.library or build / "libinterop.so").resolve()
    program = build / "tests/cost/cost_operations"
    for path in (program, library):
        if not path.is_file():
            parser.error(f"there is no file {path}; `cmake --build --preset release` builds the default one")

    with tempfile.TemporaryDirectory() as folder:
        costs = measure(program, names, build, library, Path(folder))
    print(f"{'case':22} {'library':>8} {'limit':>6} {'libc':>6}")
    failed = False
    for name in names:
        cost, limit = costs[name], LIMITS[name]
        is_over = limit is not None and cost.total() > limit
        failed |= is_over
        print(f"{name:22} {cost.total():8} {limit or '':6} {cost.libc.total():6.0f}{'  TOO MANY' if is_over else ''}")
        if arguments.functions:
            print_functions(cost)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
