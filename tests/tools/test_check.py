"""interop-check, with the real compilers of this machine and no GPU."""

import os
import re
import subprocess
import unittest

from programs import BUILD, InFolder

GOOD = (
    "#include <math.h>\nINTEROP_KERNEL void k(INTEROP_GLOBAL float *x) {\n  x[interop_global_id(0)] = log2f(BASE);\n}\n"
)


class Check(InFolder):
    def check(self, *arguments, status, **settings):
        variables = {**os.environ, "INTEROP_CACHE": str(self.folder / "cache"), **settings}
        command = [BUILD / "tools/interop-check", *arguments]
        result = subprocess.run(command, env=variables, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def verdicts(self, *arguments, status):
        """Gives the verdict and the lines of each compiler that is installed."""
        parts = re.split(
            r"^(cuda|level_zero|opencl).*?: (ok|FAILED|not checked).*\n",
            self.check(*arguments, status=status).stdout,
            flags=re.M,
        )
        self.assertEqual(parts[0], "")
        found = {
            name: (verdict, lines.splitlines())
            for name, verdict, lines in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        }
        self.assertEqual(set(found), {"cuda", "level_zero", "opencl"})
        self.assertNotEqual(found["opencl"][0], "not checked")
        return {name: entry for name, entry in found.items() if entry[0] != "not checked"}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())
        return name

    def test_passes_a_good_source_as_an_editor_saves_it(self):
        file = self.write("a b/k.c", "\ufeff" + GOOD.replace("\n", "\r\n"))
        for entry in self.verdicts("-D", "BASE=4 + 4", file, "-ffast-math", status=0).values():
            self.assertEqual(entry, ("ok", []))

    def test_passes_a_header_with_a_byte_order_mark_and_macros_of_any_name(self):
        self.write("marked.h", "\ufeff#pragma once\n#ifdef GONE\n#error\n#endif\n#define BASE (T)w\n")
        # The file's own folder comes after those of -I.
        self.write("first/order.h", "")
        self.write("order.h", "#error\n")
        file = self.write("k.c", '#include "marked.h"\n#include <order.h>\n' + GOOD)
        for entry in self.verdicts("-Ifirst", "-DT=float", "-Dw=2", "-DGONE", "-U", "GONE", file, status=0).values():
            self.assertEqual(entry, ("ok", []))

    def test_gives_each_error_by_file_and_line(self):
        self.write("a b/helper.h", "\nINTEROP_FN_ACC int f(void) { return missing; }\n")
        file = self.write("a b/k.c", '#include "helper.h"\n' + GOOD)
        for name, (verdict, lines) in self.verdicts(file, status=1).items():
            with self.subTest(name):
                self.assertEqual(verdict, "FAILED")
                lines = [line for line in lines if ": error: " in line]
                self.assertEqual(len(lines), 2, lines)
                self.assertRegex(lines[0], r"^(/.*/)?a b/helper.h:2(:\d+)?: error: .*missing")
                self.assertRegex(lines[1], r"^a b/k.c:4(:\d+)?: error: .*BASE")

    def test_shows_what_only_one_language_refuses(self):
        file = self.write("k.c", "INTEROP_KERNEL void k(INTEROP_GLOBAL int *x) { int new = 1; *x = new; }")
        if "cuda" not in self.verdicts(self.write("plain.c", "int f(void);"), status=0):
            self.skipTest("NVRTC isn't installed")
        for name, (verdict, _) in self.verdicts(file, status=1).items():
            self.assertEqual(verdict, "FAILED" if name == "cuda" else "ok")

    def test_reports_a_compiler_that_ends_its_process_and_goes_on(self):
        file = self.write("k.c", "#pragma clang __debug llvm_fatal_error\n")
        self.assertRegex(self.verdicts(file, status=1)["opencl"][1][0], "^k.c: error: the compiler ended its process")

    def test_survives_ocloc_on_a_flexible_array_member(self):
        text = "struct s { int n, a[]; };\nINTEROP_KERNEL void k(INTEROP_GLOBAL struct s *x) { x->a[1] = x->n; }\n"
        verdicts = self.verdicts(self.write("k.c", text + "#ifdef __CUDACC__\n#error\n#endif\n"), status=1)
        self.assertEqual(verdicts["opencl"], ("ok", []))
        if verdicts.get("level_zero", ("ok", []))[0] == "ok":
            self.skipTest("there is no ocloc with that fault")
        self.assertRegex("\n".join(verdicts["level_zero"][1]), "exit status 7\n.*Array size")

    def test_does_not_pass_a_source_that_nothing_checked(self):
        result = self.check(self.write("k.c", GOOD), status=2, INTEROP_DISABLE="cuda,opencl,level_zero")
        self.assertEqual(result.stdout.count("INTEROP_DISABLE turns it off"), 3)

    def test_refuses_bad_input(self):
        (self.folder / "wide.c").write_text(GOOD, encoding="utf-16")
        cases = [
            ([], "one file"),
            (["a.c", "b.c"], "one file"),
            (["absent.c"], "absent.c: No such file"),
            (["."], "directory"),
            ([self.write("empty.c", "")], "empty"),
            (["wide.c"], "UTF-16"),
            (['-DA="b"', "wide.c"], "quote"),
            (["-fPIC", "wide.c"], "-fPIC"),
            (["--what", "wide.c"], "--help"),
        ]
        for arguments, words in cases:
            with self.subTest(arguments):
                self.assertIn(words, self.check(*arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
