"""The manual's C examples on commands, memory and native handles. Whole functions run, and the rest compile."""

import os
import subprocess
import unittest
from pathlib import Path

from pages import ROOT, blocks
from programs import BUILD, HAS_CUDA_DOUBLE, InFolder, needs_cuda_double, of_category, read_trace, run

HERE = Path(__file__).resolve().parent
VENDOR_FOLDERS = [folder for folder in os.environ["VENDOR_INCLUDE_DIRS"].split(":") if folder != "/usr/include"]
INCLUDES = [f"-I{ROOT}/include", f"-I{BUILD}/include", *(f"-isystem{folder}" for folder in VENDOR_FOLDERS)]
LIBRARY = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-linterop"]
HAS_CUBLAS = any((Path(folder) / "cublas_v2.h").exists() for folder in VENDOR_FOLDERS)

# Distributions ship DLPack 0.6, which lacks this struct.
TENSOR = f'''#define versioned_tensor DLManagedTensorVersioned
#include "{ROOT}/src/native/dlpack_abi.h"
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;
'''

# For each example that is no whole function: its page, its number there, its header, and a function that could hold it.
FRAGMENTS = [
    ("memory", 0, "interop", """void f(interop_queue *cuda, interop_queue *opencl, size_t count, interop_buffer *buffer,
        float *values, interop_kernel *kernel, interop_range range)"""),
    ("conversions", 1, "opencl", """void f(cl_context context, size_t size, interop_queue *queue,
        interop_buffer *buffer)"""),
    ("external", 0, "external", """void f(int memory_fd, int drawn_fd, int copied_fd, size_t allocation_size,
        size_t frame_size, struct ids vulkan_ids, interop_queue *queue, uint64_t frames, interop_kernel *draw,
        interop_range range, void show(uint64_t))"""),
    ("external", 1, "external", """void f(interop_buffer *shared, int socket, interop_queue *queue, int node,
        void send_with_descriptor(int, interop_external_memory *), void MPI_Barrier(int))"""),
    ("dlpack", 0, "dlpack", """void *f(interop_queue *queue, DLManagedTensorVersioned *input, int64_t rows,
        int64_t columns, interop_buffer *y, interop_queue *consumer_queue)"""),
    ("level-zero", 0, "level_zero", """void f(uint32_t ordinal, ze_command_list_handle_t list, float *data,
        size_t count, ze_context_handle_t ze_context, ze_device_handle_t ze_device, interop_context *context,
        interop_device *device, interop_queue *queue, interop_buffer *x)"""),
]  # fmt: skip


def examples(name):
    return blocks((ROOT / "docs" / f"{name}.md").read_text(), "c")


class Pages(InFolder):
    def compile(self, text, *arguments):
        (self.folder / "page.c").write_text(text)
        command = ["cc", "-Wall", "-Wextra", "-Werror", *INCLUDES, "page.c", *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_the_functions_give_their_results_and_migrations_show_a_regions_name(self):
        # The first example of the page on memory is no whole function.
        functions = examples("memory")[1:] + examples("regions") + examples("graphs")
        main = HERE / "memory_examples.c"
        self.compile("#include <interop/interop.h>\n" + "".join(functions), main, *LIBRARY, "-o", "example")
        # Each element gains 1, and then the first of each row of five gets the fourth.
        grid = [i + 1 + (3 if i % 5 == 0 else 0) for i in range(15)]

        trace = self.folder / "trace.json"
        lines = run(self.folder / "example", INTEROP_DEVICE="opencl:cpu", INTEROP_TRACE=trace).stdout.split()
        self.assertEqual(lines, ["same_memory", "4", *map(str, grid)])
        self.assertIn("corner", [event["args"].get("buffer") for event in of_category(read_trace(trace), "migration")])

        if HAS_CUDA_DOUBLE:
            lines = run(self.folder / "example", "replay", INTEROP_DEVICE="cuda").stdout.split()
            self.assertEqual(lines, ["same_memory", "4", str(grid[0] + 100 * 1000), *map(str, grid[1:])])

    @needs_cuda_double
    def test_the_functions_on_native_handles_order_and_errors_give_their_results(self):
        functions = blocks((ROOT / "README.md").read_text(), "c")[1:] + examples("conversions")[:1]
        functions += examples("ownership") + examples("order") + examples("errors")
        driver = [f"-L{os.environ['CUDA_DOUBLE_DIR']}", "-l:libcuda.so.1"]
        text = "#include <stdio.h>\n" + "".join(functions)
        self.compile(text, "-DINTEROP_EXPERIMENTAL=", HERE / "native_examples.c", *LIBRARY, *driver, "-o", "example")
        result = run(self.folder / "example")
        self.assertEqual(result.stdout.split(), ["1", "2", "1", "0", "0"])
        self.assertRegex(result.stderr, r"^INTEROP_ERROR_CALLBACK \(cuda, code 42\): .*host task returned 42\n$")

    def test_the_fragments_compile(self):
        config = (BUILD / "include/interop/config.h").read_text()
        for page, number, header, function in FRAGMENTS:
            if f"#define INTEROP_HAS_{header.upper()} 0" in config:
                continue
            with self.subTest(page=page, number=number):
                start = TENSOR if header == "dlpack" else ""
                start += f"#include <interop/{header}.h>\n#include <string.h>\n#include <unistd.h>\n"
                start += "struct ids { char deviceUUID[16]; };\n"
                text = f"{start}{function} {{\n{examples(page)[number]}}}\n"
                self.compile(text, "-Wno-missing-field-initializers", "-fsyntax-only")

    @unittest.skipUnless(HAS_CUBLAS, "cuBLAS isn't installed")
    def test_the_call_of_cublas_compiles(self):
        start = "#define INTEROP_EXPERIMENTAL\n#include <cublas_v2.h>\n#include <interop/cuda.h>\n"
        start += "cublasHandle_t get_cublas(interop_queue *queue);\n"
        self.compile(start + "".join(examples("libraries")), "-fsyntax-only")


if __name__ == "__main__":
    unittest.main()
