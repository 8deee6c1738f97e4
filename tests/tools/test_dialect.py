"""What docs/dialect.md says of compilers, on the real ones of this machine."""

import re
import shutil
import subprocess
import unittest

from pages import ROOT
from programs import BUILD, InFolder

COMPILERS = {"CUDA": "cuda", "OpenCL": "opencl", "Level Zero": "level_zero"}
TYPES = "typedef struct { int a, b; } pair; typedef struct { pair p; int c; } nest; enum color { RED, GREEN };"


def kernel(body, parameters="", before=""):
    """Each @ becomes the number of the line, which keeps the names of examples apart."""
    return f"{before} INTEROP_KERNEL void k@(INTEROP_GLOBAL int *x{parameters}) {{ {body} }}"


# The first words of each row of the table, and examples of one line each.
AVOIDED = {
    "names such as": [
        kernel(f"int {name} = 1;") for name in ["half", "local", "global", "kernel", "new", "class", "this"]
    ],
    "your own function or type": [
        "INTEROP_FN_ACC float dot(float a, float b) { return a * b; }",
        "INTEROP_FN_ACC int max(int a, int b) { return a < b ? b : a; }",
        "typedef struct { float x, y, z; } float3;",
        "INTEROP_KERNEL void min(INTEROP_GLOBAL int *x) {}",
        "INTEROP_KERNEL void norm(INTEROP_GLOBAL int *x) {}",
    ],
    "the address of a compound literal": [kernel("pair *p = &(pair){1, 2};")],
    "a flexible array member": ["struct tail { int n, a[]; };"],
    "an array's compound literal": [
        kernel("*x = ((int[]){1, 2})[*x];"),
        kernel("nest n = {.p.a = 1};"),
        kernel("pair p = {.b = 1, .a = 2};"),
        kernel("int a[3] = {[1] = 2};"),
        kernel("pair p = {.a = 1, 2};"),
    ],
    "`{0}` for a struct": [kernel("struct { enum color c; } s = {0};")],
    "`++` and `--`": [
        kernel(f"{type} v = ({type})0; v{step};") for type in ("enum color", "_Bool") for step in ("++", "--")
    ],
    "copying a `volatile` struct": [kernel("volatile pair a = {1, 2}; pair b = a;")],
    "a struct that is defined inside": [kernel("struct in i;", before="struct out { struct in { int a; } i; };")],
    "a string with no room": [kernel('char s[4] = "ACGT";')],
    "`void *` or an integer": [
        kernel("int a; void *v = &a; int *p = v;"),
        kernel("int *p = *x;"),
        kernel("enum color c = *x;"),
    ],
    "`_Generic`": [kernel("*x = _Generic(1, int: 2);"), kernel("float _Complex c = 1;")],
    "arrays of variable length": [kernel("int a[*x];")],
    "a plain pointer to a string": [kernel('const char *s = "ab";')],
    "a pointer that can point": [kernel("int a; int *p = *x ? &a : x;")],
    "function pointers": [
        kernel("int (*p)(void);"),
        "struct bits { int a : 3; };",
        "INTEROP_FN_ACC int variadic(int n, ...) { return n; }",
    ],
    "`static` variables": [kernel("static int n; *x = n++;"), "int outside;"],
    "`size_t` and `bool`": [kernel("", ", size_t n"), kernel("", ", _Bool b")],
}
MACROS = "#define WRITE(name, qualifier) INTEROP_KERNEL void name(INTEROP_LOCAL_ARG(int) qualifier tile)"
IN_WRITTEN_KERNELS = ["WRITE(k@, restrict) {}", "WRITE(k@, ) { tile = 0; }"]


def rows_to_avoid():
    """Gives the first two cells of each."""
    table = re.search(r"(?s)\| Avoid \|.*?\n\n", (ROOT / "docs/dialect.md").read_text())[0]
    return re.findall(r"(?m)^\| (.*?) \| (.*?) \|", table)[1:]


class Dialect(InFolder):
    def failing_lines(self, *arguments):
        """Gives the lines with errors for each compiler that is installed."""
        result = subprocess.run([BUILD / "tools/interop-check", *arguments], capture_output=True, text=True)
        parts = re.split(r"(?m)^(cuda|level_zero|opencl).*?: (ok|FAILED|not checked).*\n", result.stdout)
        found = {}
        for name, verdict, log in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            lines = {int(line) for line in re.findall(r"(?m)^\S+?:(\d+)(?::\d+)?: error", log)}
            self.assertEqual(verdict == "FAILED", bool(lines), log)
            if verdict != "not checked":
                found[name] = found.get(name, set()) | lines
        self.assertIn("opencl", found)
        return found

    def test_each_row_to_avoid_fails_where_the_table_says(self):
        cases = [(example, "CUDA") for example in IN_WRITTEN_KERNELS]
        rows = rows_to_avoid()
        self.assertEqual(len(rows), len(AVOIDED))
        for (row, where), (start, examples) in zip(rows, AVOIDED.items(), strict=True):
            self.assertTrue(row.startswith(start), row)
            cases += [(example, where) for example in examples]
        lines = [TYPES, MACROS] + [example for example, _ in cases]
        path = self.folder / "avoided.c"
        path.write_text("".join(line.replace("@", str(number)) + "\n" for number, line in enumerate(lines, 1)))
        failing = self.failing_lines(path)
        for number, (example, where) in enumerate(cases, 3):
            # ocloc meets its fault only in a source with no other error, so test_check.py has that case.
            names = [name for word, name in COMPILERS.items() if word in where and name != "level_zero"]
            refusals = [number in failing[name] for name in names if name in failing]
            if " or " not in where:
                self.assertTrue(all(refusals), example)
            elif len(refusals) == len(names):
                self.assertTrue(any(refusals), example)

    def test_the_advised_forms_build_everywhere(self):
        forms = ROOT / "tests/conformance/dialect_forms.h"
        failing = self.failing_lines("-DON_BOTH_SIDES(name,...)=__VA_ARGS__", "-ffp-contract=fast", forms)
        self.assertEqual(failing, {name: set() for name in failing})

    def expand(self, text, standard, extensions):
        """Preprocesses as a driver would whose device has the extensions, and is none that the dialect knows."""
        command = ["clang", "-E", "-P", "-xcl", f"-cl-std={standard}", "--target=spir64", "-cl-no-stdinc"]
        command += ["-Xclang", f"-cl-ext=-all{extensions}", f"-I{ROOT}/include", "-"]
        source = f"#include <interop/dialect.h>\n{text}"
        return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\n")

    @unittest.skipUnless(shutil.which("clang"), "clang isn't installed")
    def test_other_drivers_get_subgroups_and_the_devices_fence_from_opencl_2_on(self):
        cases = [
            ("CL1.2", ",+cl_khr_subgroups", "0 mem_fence("),
            ("CL2.0", ",+cl_khr_subgroups", "1 atomic_work_item_fence("),
            ("CL2.0", "", "0 atomic_work_item_fence("),
        ]
        for standard, extensions, expected in cases:
            lines = self.expand("answer INTEROP_HAS_SUBGROUPS INTEROP_DETAIL_FENCE", standard, extensions)
            self.assertIn(f"answer {expected}", "".join(lines[-3:]))


if __name__ == "__main__":
    unittest.main()
