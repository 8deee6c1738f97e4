"""The library exports what symbols.txt lists and the headers declare, and links no driver."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from build_under_test import (
    C_COMPILERS,
    HEADERS,
    HERE,
    LIBRARY,
    MAJOR,
    STABLE_HEADERS,
    compile_text,
    including,
    is_built,
    run,
)

REMOVED_AT_THE_BREAK = {"interop_cuda_buffer_get_native", "interop_cuda_context_get_native"}


def exported():
    rows = [line.split() for line in run("nm", "-D", "--defined-only", LIBRARY, check=True).stdout.splitlines()]
    return {symbol for _, kind, symbol in rows if kind != "A"}


def names(symbols):
    return {symbol.partition("@")[0] for symbol in symbols}


def declared(headers, *flags):
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "prototypes"
        compile_text(C_COMPILERS[0], including(*headers), "-aux-info", listing, *flags).check_returncode()
        return set(re.findall(r"\bextern [^(]*\b(interop_\w+) \(", listing.read_text()))


def dynamic_entries(tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "-d", LIBRARY, check=True).stdout)


class Symbols(unittest.TestCase):
    def test_exports_and_their_versions_match_the_stored_list(self):
        stored = {symbol for symbol in (HERE / "symbols.txt").read_text().split() if is_built(symbol)}
        if MAJOR > 1:
            stored = {f"{name}@@INTEROP_{MAJOR}.0" for name in names(stored) - REMOVED_AT_THE_BREAK}
        self.assertEqual(exported(), stored, "after a deliberate addition, run scripts/refresh-abi")

    def test_exports_are_what_the_headers_declare(self):
        self.assertEqual(names(exported()), declared(STABLE_HEADERS) | declared(HEADERS, "-DINTEROP_EXPERIMENTAL"))

    def test_the_soname_follows_the_major(self):
        self.assertEqual(dynamic_entries("SONAME"), [f"libinterop.so.{MAJOR}"])

    def test_only_the_c_library_is_linked(self):
        allowed = re.compile(r"(lib(c|m|dl|pthread|[at]san|ubsan)\.so|ld-linux)")
        self.assertEqual([name for name in dynamic_entries("NEEDED") if not allowed.match(name)], [])

    def test_loading_starts_no_thread(self):
        if any("san." in name for name in dynamic_entries("NEEDED")):
            self.skipTest("Python can't load a library with sanitizers")
        code = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1]); print(len(os.listdir('/proc/self/task')))"
        self.assertEqual(run(sys.executable, "-c", code, LIBRARY).stdout, "1\n")


if __name__ == "__main__":
    unittest.main()
