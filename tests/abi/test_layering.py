"""Each layer includes only the layers above it, and only some may know a backend."""

import re
import unittest
from pathlib import Path

from build_under_test import CORE_FOLDERS, ROOT

LAYERS = [
    "include/interop/",
    "include/experimental/",
    "src/base/",
    "src/backend.h",
    "src/code/",
    "src/backends/",
    *(f"src/core/{folder}/" for folder in CORE_FOLDERS),
    "src/native/",
    "src/compat/",
    "src/registry.c",
]
# Under INTEROP_EXPERIMENTAL the stable header brings in its successor.
UPWARD = {("include/interop/cuda.h", "include/experimental/interop/cuda.h")}
VENDOR_HEADER = re.compile(r"cuda|nvrtc|CL/|level_zero/|ocloc|dlpack/")
VENDOR_PART = re.compile(r"cuda|opencl|level_zero|dlpack")

FILES = [str(path.relative_to(ROOT)) for top in ("include", "src") for path in (ROOT / top).rglob("*.[ch]")]


def layer(file):
    return next(index for index, start in enumerate(LAYERS) if file.startswith(start))


def part(file):
    # The dialect's parts are named for kernel languages, and need no backend.
    match = None if file.startswith("include/interop/detail/") else VENDOR_PART.search(file)
    return match and match[0]


def includes(file):
    """Yields each include as written, with the project's file that it names, or None."""
    for quote, name in re.findall(r'^\s*#\s*include\s*([<"])(.*?)[>"]', (ROOT / file).read_text(), re.M):
        folders = [Path(file).parent] * (quote == '"') + ["include", "src"]
        found = [path.resolve() for folder in folders if (path := ROOT / folder / name).is_file()]
        yield name, str(found[0].relative_to(ROOT)) if found else None


EDGES = {(file, target) for file in FILES for _, target in includes(file) if target}


class Layering(unittest.TestCase):
    def test_every_file_is_in_a_layer(self):
        self.assertEqual([file for file in FILES if not file.startswith(tuple(LAYERS))], [])

    def test_includes_point_to_earlier_layers(self):
        self.assertEqual({(file, target) for file, target in EDGES if layer(target) > layer(file)}, UPWARD)

    def test_only_a_backends_own_files_include_its_headers(self):
        strangers = {(file, target) for file, target in EDGES if part(target) and part(target) != part(file)}
        # DLPack hands over each backend's handles, through the public conversions.
        self.assertEqual({edge for edge in strangers if part(edge[0]) != "dlpack" or layer(edge[1]) > 1}, set())

    def test_portable_files_include_no_vendor_header(self):
        named = [(file, name) for file in FILES if not part(file) for name, _ in includes(file)]
        self.assertEqual([(file, name) for file, name in named if VENDOR_HEADER.match(name)], [])

    def test_the_core_never_asks_which_backend_it_has(self):
        question = re.compile(r"([=!]=|case) INTEROP_BACKEND_(?!NONE)|INTEROP_HAS_")
        core = [file for file in FILES if file.startswith("src/core/")]
        self.assertEqual([file for file in core if question.search((ROOT / file).read_text())], [])

    def test_every_lock_has_a_rank(self):
        unranked = re.compile(r"\bpthread_(mutex|rwlock|spin)|\bmtx_")
        found = {file for file in FILES if unranked.search((ROOT / file).read_text())}
        self.assertEqual(found - {"src/base/lock.c"}, {"src/base/lock.h"})

    def test_the_manual_has_the_layers_in_this_order(self):
        table = (ROOT / "docs/architecture.md").read_text().partition("| Layer |")[2].partition("\n\n")[0]
        self.assertEqual([name.removesuffix("<name>/") for name in re.findall(r"^\| `(.*?)`", table, re.M)], LAYERS)


if __name__ == "__main__":
    unittest.main()
