"""Since the stored baseline, functions and types have only been added."""

import unittest

from build_under_test import HERE, LIBRARY, SKIPPED_PARTS, run


class Baseline(unittest.TestCase):
    def test_abidiff_finds_only_additions(self):
        skipped = [word for part in SKIPPED_PARTS for word in ("--drop-fn", f"_{part}")]
        options = ["--no-added-syms", "--no-architecture", "--fail-no-debug-info", "--no-default-suppression"]
        options += ["--suppressions", HERE / "abidiff.ini", *skipped]
        result = run("abidiff", *options, HERE / "baseline.xml", LIBRARY)
        self.assertEqual(result.returncode, 0, result.stdout)


if __name__ == "__main__":
    unittest.main()
