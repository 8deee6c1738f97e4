"""Doxygen finds every public declaration documented, with the macro and without."""

import tempfile
import unittest
from pathlib import Path

from build_under_test import GENERATED_HEADERS, ROOT, run


class Documentation(unittest.TestCase):
    def check(self, macros, expected_function):
        with tempfile.TemporaryDirectory() as folder:
            settings = f"""@INCLUDE = Doxyfile
                INPUT = include "{GENERATED_HEADERS}"
                INCLUDE_PATH = include "{GENERATED_HEADERS}"
                PREDEFINED += {macros}
                OUTPUT_DIRECTORY = "{folder}"
                GENERATE_HTML = NO
                GENERATE_XML = YES
                XML_PROGRAMLISTING = NO
            """
            result = run("doxygen", "-", input=settings, cwd=ROOT)
            self.assertEqual((result.returncode, result.stdout), (0, ""))
            self.assertIn(f"<name>{expected_function}</name>", (Path(folder) / "xml/index.xml").read_text())

    def test_stable_interface(self):
        self.check("", "interop_cuda_context_get_native")

    def test_experimental_interface(self):
        self.check("INTEROP_EXPERIMENTAL", "interop_cuda_context_get_native_v2")

    def test_a_declaration_without_a_comment_is_found(self):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "bare.h").write_text("/** @file\n * Has a comment. */\nint interop_bare(void);\n")
            settings = f'@INCLUDE = Doxyfile\nINPUT = "{folder}"\nOUTPUT_DIRECTORY = "{folder}"\n'
            self.assertRegex(run("doxygen", "-", input=settings, cwd=ROOT).stdout, "interop_bare.*not documented")


if __name__ == "__main__":
    unittest.main()
