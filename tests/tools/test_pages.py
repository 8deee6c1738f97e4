"""The manual's pages on kernels, C++, SYCL and the tools: their examples run, and their lists are complete."""

import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from programs import BUILD, HAS_CUDA_DOUBLE, InFolder, info, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDES = [f"-I{ROOT}/include", f"-I{BUILD}/include"]
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def quoted(text):
    return set(re.findall(r"`(\w+)`", text))


class Pages(InFolder):
    def compile(self, compiler, name, text, *arguments):
        (self.folder / name).write_text(text)
        result = subprocess.run(
            [compiler, *INCLUDES, name, *arguments], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def link(self, compiler, name, text, *arguments):
        library = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-linterop"]
        self.compile(compiler, name, text, "-Wall", "-Wextra", "-Werror", *arguments, *library, "-o", "example")
        return self.folder / "example"

    def test_the_examples_of_kernels_launch_those_of_the_dialect(self):
        text = "#include <interop/interop.h>\n" + "".join(examples("kernels", "c"))
        text += f"const char dialect_examples[] = {json.dumps(''.join(examples('dialect', 'c')))};\n"
        program = self.link("cc", "page.c", text, HERE / "page_examples.c")
        for device in ["opencl:cpu"] + ["cuda"] * HAS_CUDA_DOUBLE:
            with self.subTest(device):
                # 100 elements that were doubled to 3: the sum of their squares, and their sum.
                self.assertEqual(run(program, INTEROP_DEVICE=device, INTEROP_DISABLE="cache").stdout, "900\n300\n")

    @unittest.skipUnless(NVCC, "nvcc isn't installed")
    def test_the_dialects_examples_compile_with_nvcc(self):
        self.compile(NVCC, "page.cu", "".join(examples("dialect", "c")), "-c")

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_the_cpp_program_gets_its_result(self):
        run(self.link("c++", "page.cpp", examples("cpp", "cpp")[0], "-std=c++17"), INTEROP_DEVICE="opencl:cpu")

    def test_every_name_that_stands_for_one_of_sycls_exists(self):
        headers = "".join(file.read_text() for file in ROOT.glob("include/**/*.h"))
        rows = "".join(line for line in page("sycl").partition("## Coming from SYCL")[2].splitlines() if "|" in line)
        names = set(re.findall(r"`((?:interop|INTEROP)_[\w<>]+)`", rows)) - {"interop_handle"}  # which is SYCL's
        self.assertIn("interop_<b>_<object>_get_native", names)
        objects = ["platform", "device", "context", "queue", "event", "program", "kernel"]
        spelled_out = {
            name.replace("<b>", backend).replace("<object>", kind)
            for name in names
            for backend in ("cuda", "opencl", "level_zero")
            for kind in objects + ["buffer"] * ("get_backend" not in name)
        }
        self.assertEqual(spelled_out - set(re.findall(r"\w+", headers)), set())

    def test_every_row_of_the_benchmark_is_described(self):
        described = quoted(page("benchmark"))
        patterns = [name for name in described if "NAME" in name]
        described |= {pattern.replace("NAME", name) for pattern in patterns for name in described}
        lines = run("bench/interop-bench", "--help").stdout.partition("Rows:\n")[2].splitlines()
        self.assertTrue(lines)
        self.assertEqual({line.split()[0] for line in lines} - described, set())

    def test_the_json_of_interop_info_has_the_members_that_are_listed(self):
        table = page("tools").partition("| Member | Holds |\n|---|---|\n")[2].partition("\n\n")[0]
        listed = {name: quoted(row.split("|")[2]) for row in table.splitlines() for name in quoted(row.split("|")[1])}
        report = {name: set(value[0]) if isinstance(value, list) else set() for name, value in info().items()}
        self.assertEqual(report, listed)


if __name__ == "__main__":
    unittest.main()
