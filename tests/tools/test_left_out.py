"""The list of old tests that the compatibility stage leaves out."""

import contextlib
import io
import sys
import unittest
from unittest import mock

from pages import ROOT
from programs import InFolder

sys.path.insert(0, str(ROOT / "tests/compatibility"))
import check


class LeftOut(InFolder):
    def read(self, text):
        (self.folder / "left_out.txt").write_text(text)
        with mock.patch.object(check, "HERE", self.folder), contextlib.redirect_stdout(io.StringIO()):
            return check.read_left_out({"order/old"})

    def test_a_name_needs_a_test_and_a_reason(self):
        self.assertEqual(self.read("# A comment.\norder/old: the refusal was lifted\n"), {"order/old"})
        self.assertRaisesRegex(SystemExit, "no such test", self.read, "order/other: a reason\n")
        self.assertRaisesRegex(SystemExit, "no reason", self.read, "order/old\n")


if __name__ == "__main__":
    unittest.main()
