"""Every header compiles alone, and every constant and member in them is pinned by layout.c."""

import re
import unittest

from build_under_test import COMPILERS, HEADERS, HERE, MAJOR, ROOT, compile_text, including

STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


def macro_choices(header):
    if not header.endswith("/cuda.h"):
        return [[]]
    needs_macro = header.startswith("experimental/") and MAJOR == 1
    return [["-DINTEROP_EXPERIMENTAL"]] + ([] if needs_macro else [[]])


def declarations(keyword):
    text = "".join(header.read_text() for header in (ROOT / "include").rglob("*.h"))
    return re.findall(rf"\b{keyword} (interop_\w+) {{(.*?)}}", re.sub(r"/\*.*?\*/", "", text, flags=re.S), re.S)


class Headers(unittest.TestCase):
    def assert_compiles(self, text, *flags):
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler[0], text=text, flags=flags):
                result = compile_text(compiler, text + "int main(void) { return 0; }\n", *STRICT, *flags)
                self.assertEqual(result.returncode, 0, result.stdout)

    def test_each_header_compiles_alone_and_twice(self):
        for header in HEADERS:
            for flags in macro_choices(header):
                self.assert_compiles(including(header, header), *flags)

    def test_all_headers_compile_together(self):
        self.assert_compiles(including(*HEADERS), "-DINTEROP_EXPERIMENTAL")

    def test_every_enumerator_is_pinned(self):
        pinned = set(re.findall(r"^VALUE\((\w+),", (HERE / "layout.c").read_text(), re.M))
        declared = {name for _, body in declarations("enum") for name in re.findall(r"(?:^|,)\s*(\w+)", body)}
        self.assertIn("INTEROP_OK", declared)
        self.assertEqual(declared - pinned, set())

    def test_every_member_is_pinned(self):
        pinned = set(re.findall(r"^MEMBER\((\w+), (\w+),", (HERE / "layout.c").read_text(), re.M))
        declared = {
            (struct, function or field)
            for struct, body in declarations("struct")
            for function, field in re.findall(r"\(\*(\w+)\)\(.*?\);|(\w+)(?:\[\w+\])?[,;]", body)
        }
        self.assertEqual(declared, pinned)


if __name__ == "__main__":
    unittest.main()
