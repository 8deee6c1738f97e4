"""What the guards know about the build in $INTEROP_BUILD."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

_lines = (Path(os.environ["INTEROP_BUILD"]) / "tests/abi/build.txt").read_text().splitlines()
_settings = dict(line.split("=", 1) for line in _lines)

LIBRARY = _settings["library"]
OBJECTS = _settings["objects"].split(";")
GENERATED_HEADERS = Path(_settings["generated_headers"])
SKIPPED_PARTS = [part for part in _settings["skipped_parts"].split(";") if part]
MAJOR = int(_settings["major"])
HAS_CUDA = "cuda" not in SKIPPED_PARTS
HAS_OLD_CUDA = HAS_CUDA and MAJOR == 1

CORE_FOLDERS = ["object", "device", "timeline", "resource", "memory", "submit", "api"]

HEADERS = sorted(
    str(header.relative_to(folder))
    for folder in (ROOT / "include", GENERATED_HEADERS)
    for header in folder.rglob("*.h")
    if header.stem not in SKIPPED_PARTS and header.parent.name != "detail"
)
STABLE_HEADERS = [header for header in HEADERS if not header.startswith("experimental/")]

C_COMPILERS = [["gcc", "-xc", "-std=c11"], ["clang", "-xc", "-std=c11"]]
COMPILERS = [*C_COMPILERS, ["g++", "-xc++", "-std=c++11"], ["clang++", "-xc++", "-std=c++11"]]

INCLUDE_FLAGS = [f"-I{ROOT}/include", f"-I{GENERATED_HEADERS}"]
INCLUDE_FLAGS += [f"-idirafter{folder}" for folder in _settings["vendor_headers"].split(";") if folder]


def run(*command, **options):
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment, **options
    )


def compile_text(compiler, text, *flags):
    return run(*compiler, "-fsyntax-only", *INCLUDE_FLAGS, *flags, "-", input=text)


def including(*headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def is_built(symbol):
    return not any(f"_{part}" in symbol for part in SKIPPED_PARTS)
