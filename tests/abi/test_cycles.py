"""No file of the library needs, directly or through others, a file that needs it. This reads what the compiler made of
them, so it also sees calls in macros and inline functions."""

import graphlib
import unittest
from itertools import pairwise

from build_under_test import CORE_FOLDERS, OBJECTS, run

# The table of backends names them all, and the core looks them up there.
REGISTRY = "registry.c"


def source_of(path):
    return path.rpartition("/src/")[2].removesuffix(".o")


def symbols(path, which):
    result = run("nm", "--extern-only", "--just-symbols", which, path)
    assert result.returncode == 0, result.stdout
    return result.stdout.split()


def find_needs():
    homes = {symbol: source_of(path) for path in OBJECTS for symbol in symbols(path, "--defined-only")}
    needs = {source_of(path): {} for path in OBJECTS}
    for path in OBJECTS:
        for symbol in symbols(path, "--undefined-only"):
            if symbol in homes:
                needs[source_of(path)].setdefault(homes[symbol], []).append(symbol)
    return needs


def find_cycle(needs):
    """Describes one cycle, a step a line; empty if there is none."""
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        files = error.args[1][::-1]
        return [f"{file} needs {needs[file][other]} of {other}" for file, other in pairwise(files)]
    return []


NEEDS = find_needs()
CORE = {file: needs for file, needs in NEEDS.items() if file.startswith(("core/", "code/", "base/"))}


def folder_rank(file):
    return CORE_FOLDERS.index(file.split("/")[1]) if file.startswith("core/") else -1


class Cycles(unittest.TestCase):
    def test_the_core_has_no_cycle(self):
        self.assertEqual(find_cycle(CORE), [])

    def test_the_core_calls_only_earlier_folders(self):
        upward = {
            (file, other): names
            for file, needs in CORE.items()
            for other, names in needs.items()
            if other != REGISTRY and (other not in CORE or folder_rank(other) > folder_rank(file))
        }
        self.assertEqual(upward, {})

    def test_a_call_back_up_would_be_found(self):
        planted = CORE | {"core/timeline/queue.c": {"core/api/queue.c": ["interop_queue_release"]}}
        self.assertIn("interop_queue_release", "\n".join(find_cycle(planted)))


if __name__ == "__main__":
    unittest.main()
