"""Since the stored baseline, functions and types have only been added."""

import tempfile
import unittest

from build_under_test import HERE, LIBRARY, SKIPPED_PARTS, run


def compare(baseline):
    skipped = [word for part in SKIPPED_PARTS for word in ("--drop-fn", f"_{part}")]
    options = ["--no-added-syms", "--no-architecture", "--fail-no-debug-info", "--no-default-suppression"]
    return run("abidiff", *options, "--suppressions", HERE / "abidiff.ini", *skipped, baseline, LIBRARY)


class Baseline(unittest.TestCase):
    def test_abidiff_finds_only_additions(self):
        result = compare(HERE / "baseline.xml")
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_the_suppressions_hide_no_removed_function_or_moved_value(self):
        text = (HERE / "baseline.xml").read_text().replace("interop_queue_fill", "interop_queue_gone")
        text = text.replace("name='INTEROP_FORMAT_NATIVE' value='5'", "name='INTEROP_FORMAT_NATIVE' value='6'")
        with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
            print(text, file=file, flush=True)
            result = compare(file.name)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stdout, "(?s)interop_queue_gone.*INTEROP_FORMAT_NATIVE")


if __name__ == "__main__":
    unittest.main()
