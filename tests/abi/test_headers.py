"""Every header compiles alone, and every constant and member in them is pinned by layout.c."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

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

    def test_the_dialects_overloads_compile_on_the_host_beside_short_macros(self):
        self.assert_compiles("""#define w 3
            #define value 1
            #include <interop/dialect.h>
            INTEROP_CONSTANT float weights[2] = {w, value};
            INTEROP_KERNEL void all(int64_t *INTEROP_RESTRICT wide, volatile uint32_t *word, double *real) {
              interop_atomic_min(wide, interop_mul_hi(*wide, w) + interop_subgroup_sum(interop_clz(*word)));
              interop_atomic_xor(word, interop_subgroup_shuffle(*word, 0));
              interop_atomic_add(real, interop_make_float2(weights[0], weights[1]).y);
            }
        """)

    def test_layout_c_notices_a_changed_value_size_place_or_type(self):
        changes = [
            ("INTEROP_ARG_LOCAL = 3", "INTEROP_ARG_LOCAL = 4", "INTEROP_ARG_LOCAL"),
            ("} interop_box;", "size_t more; } interop_box;", "the size of interop_box"),
            ("  void *closure; ", "int before; void *closure;", "interop_callback.closure"),
            ("uint32_t dimensions;", "int32_t dimensions;", "interop_range.dimensions"),
        ]
        with tempfile.TemporaryDirectory() as folder:
            header = Path(shutil.copytree(ROOT / "include/interop", f"{folder}/interop")) / "command.h"
            for old, new, _ in changes:
                header.write_text(header.read_text().replace(old, new))
            result = compile_text([*COMPILERS[0], f"-I{folder}"], (HERE / "layout.c").read_text())
        for _, _, name in changes:
            self.assertIn(f"{name} has changed", result.stdout)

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
