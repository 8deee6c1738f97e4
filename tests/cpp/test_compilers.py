"""What compilers make of the C++ headers: no warning for right code, and a plain message for each misuse."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from build_under_test import (
    GENERATED_HEADERS,
    HAS_CUDA,
    HAS_OLD_CUDA,
    INCLUDE_FLAGS,
    ROOT,
    SKIPPED_PARTS,
    compile_text,
    including,
    run,
)

COMPILERS = [["g++", "-xc++", "-std=c++17"], ["clang++", "-xc++", "-std=c++17"]]
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]
MACRO = "-DINTEROP_EXPERIMENTAL"
BACKENDS = [name for name in ("cuda", "opencl", "level_zero") if name not in SKIPPED_PARTS]
CORE = including("interop/interop.hpp")
ALL = CORE + including("array", "functional", "interop/external.hpp", *(f"interop/{name}.hpp" for name in BACKENDS))
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")

# A misuse, the right code that differs from it in one place, and words of the message.
MISUSES = [
    ("q.launch(k, range{1}, pointer)", "q.launch(k, range{1}, *pointer)", "a pointer, an array or a span can't"),
    ("q.launch(k, range{1}, array)", "q.launch(k, range{1}, wrap(array))", "a pointer, an array or a span can't"),
    ("q.launch(k, range{1}, span<float>(v))", "q.launch(k, range{1}, wrap(v))", "a pointer, an array or a span can't"),
    ("q.launch(k, range{1}, std::cref(n))", "q.launch(k, range{1}, std::array<int, 2>{})", "nor can an iterator"),
    ("q.launch(k, range{1}, v.begin())", "q.launch(k, range{1}, *v.begin())", "nor can an iterator"),
    ('q.launch(k, range{1}, std::string_view("a"))', 'queue{std::string_view("a")}', "nor can an iterator"),
    ("q.launch(k, range{1}, v)", "q.launch(k, range{1}, v[0], local<float>(1))", "trivially copyable value"),
    ("q.launch(k, range{1}, write(c))", "q.launch(k, range{1}, read(c), c)", "const elements can't be written"),
    ("q.launch(k, range{1.5})", "q.launch(k, range{n, n}.with_group(n))", "must be an integer"),
    ("q.fill(c, 1)", "q.fill(x, 1)", "const elements can't be written"),
    ("q.fill(x.as<int>(), 0.5)", "q.fill(x, 0.5), q.fill(x.as<char>(), n)", "takes an integer"),
    ("q.copy(c, x)", "q.copy(x, c), q.copy_box(x, {}, c, {}, {1})", "const elements can't be written"),
    ("q.copy(x, x.as<int>())", "q.copy(x, x.as<float>())", "no matching"),
    ("q.write(x, std::vector<float>(3))", "q.write(x, v), q.read(x, array)", "no matching"),
    ("q.write(x, c.map())", "[&](const mapping<float> &m) { q.write(x, m); }(x.map())", "deleted"),
    ("span<float>() = x.map()", "span<const float>() = span<float>(v)", "deleted"),
    ("wrap(x.map())", "wrap(span<float>(v)), q.read(x, span<float>(v))", "no matching"),
    ("wrap(std::vector<float>(3))", "wrap(pointer, n)", "no matching"),
    ("c.as<float>()", "c.as<const int>()", "can't make const elements writable"),
    ("read(x).map()[0] = 1", "x.map()[0] = 1", "read-only|const"),
    ("buffer<std::string>(q, 1)", "buffer<char>(q, 1)", "elements must be trivially copyable"),
    ("x.add_deleter([] {})", "x.add_deleter([]() noexcept {})", "be noexcept"),
    ("q.host_task([] { return true; })", "q.host_task([] { return 0; })", "isn't a bool"),
    ("q.host_task([](int) {})", "q.host_task([=](queue &r) { get_host(x, r); }, on_host(x))", "must take an interop"),
    ("q.native_command([] {}, n)", "q.native_command([n] { return n; }, read(x))", "only buffers and their uses"),
    ("hand_over(q, n)", "hand_over(q, read(x)), wait_semaphore(q, {}, 1, c)", "only buffers and their uses"),
    ("export_buffer(x).get()", "[m = export_buffer(x), q] { import_buffer<int>(q, m.get()); }", "deleted"),
]
BACKEND_MISUSES = {
    "cuda": [
        ("make_event<cuda>({}, borrow)", "make_event<cuda>({}, q, borrow)", "can't tell where it belongs"),
        ("make_buffer<cuda, float>(pointer, q, borrow)", "make_buffer<cuda>(pointer, n, q, borrow)", "needs a count"),
        ("pointer = get_native<cuda>(read(x), q)", "pointer = get_native<cuda>(x, q)", "const float"),
    ],
    "opencl": [
        ("make_buffer<opencl>(cl_mem(), n, q, borrow)", "make_buffer<opencl>(pointer, n, q, borrow)", "and no count"),
        ("get_native<opencl>(graph())", "pointer = get_pointer<opencl>(x, q)", "only CUDA has native graphs"),
    ],
    "level_zero": [
        ("make_context<level_zero>({}, borrow)", "make_context<level_zero>({}, {}, borrow)", "can't tell its devices"),
    ],
}


def program(*expressions):
    return f"""using namespace interop;
        void use(const queue &q, const kernel &k, const buffer<float> &x, const buffer<const float> &c, int n,
                 float *pointer, float (&array)[3], std::vector<float> &v) {{
          constexpr auto cuda = backend::cuda, opencl = backend::opencl, level_zero = backend::level_zero;
          constexpr auto borrow = ownership::borrow;
          (void)q, (void)k, (void)x, (void)c, (void)n, (void)pointer, (void)array, (void)v;
          (void)cuda, (void)opencl, (void)level_zero, (void)borrow;
          {" ".join(f"(void)({expression});" for expression in expressions)}
        }}"""


CASES = MISUSES + [case for name in BACKENDS for case in BACKEND_MISUSES.get(name, [])]
RIGHT_CODE = ALL + program(*(right for _, right, _ in CASES))


class Compilers(unittest.TestCase):
    def assert_accepted(self, result):
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def assert_first_error(self, result, words):
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(next(line for line in result.stdout.splitlines() if "error: " in line), words)

    def test_each_header_compiles_alone_and_twice(self):
        headers = [f"interop/{name}.hpp" for name in ("interop", "external", *BACKENDS)]
        for header in headers + ["experimental/interop/cuda.hpp"] * HAS_CUDA:
            with self.subTest(header=header):
                self.assert_accepted(compile_text(COMPILERS[0], including(header, header), MACRO, *STRICT))

    def test_right_code_has_no_warning(self):
        for compiler in COMPILERS:
            for standard in ("-std=c++17", "-std=c++20"):
                with self.subTest(compiler=compiler[0], standard=standard):
                    self.assert_accepted(compile_text(compiler, RIGHT_CODE, standard, MACRO, *STRICT))

    @unittest.skipUnless(HAS_CUDA, "built without CUDA")
    def test_the_manuals_fragments_compile(self):
        _, *fragments = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
        self.assertTrue(fragments)
        text = f"""using interop::backend, interop::get_native;
            void use(interop::queue queue, interop::kernel step, interop::kernel draw, interop::buffer<float> y,
                     size_t n, int descriptor) {{ {"".join(fragments)} }}"""
        headers = including("iostream", "interop/external.hpp", "interop/cuda.hpp")
        self.assert_accepted(compile_text(COMPILERS[0], headers + text, MACRO, *STRICT))

    def test_temporary_standard_spans_are_taken(self):
        uses = program("q.write(x, std::span(v).first(1))", "q.read(x, std::span(v))", "wrap(std::span(array))")
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler[0]):
                self.assert_accepted(compile_text(compiler, including("span") + CORE + uses, "-std=c++20", *STRICT))

    def test_an_attachments_key_is_exported_with_its_type(self):
        types = 'struct __attribute__((visibility("default"))) common {}; struct private_one {};'
        text = CORE + types + program("q.attachment<common>()", "q.attachment<private_one>()")
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler[0]), tempfile.TemporaryDirectory() as folder:
                flags = ["-shared", "-fPIC", "-fvisibility=hidden", *INCLUDE_FLAGS]
                self.assert_accepted(run(*compiler, *flags, "-", "-o", "user.so", input=text, cwd=folder))
                symbols = run("nm", "-DC", "user.so", cwd=folder).stdout
                self.assertIn("attachment<common>::key", symbols)
                self.assertNotIn("attachment<private_one>::key", symbols)

    @unittest.skipUnless(NVCC and HAS_CUDA, "nvcc isn't installed")
    def test_nor_under_nvcc(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "right.cu").write_text(RIGHT_CODE + "__global__ void idle() {}\n")
            flags = ["-std=c++17", MACRO, f"-I{ROOT}/include", f"-I{GENERATED_HEADERS}"]
            warnings = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Wconversion"]
            self.assert_accepted(run(NVCC, "-c", "right.cu", *flags, *warnings, cwd=folder))

    def test_each_misuse_is_explained(self):
        for compiler in COMPILERS:
            with tempfile.TemporaryDirectory() as folder:
                # Precompiled, each case takes a fifth of the time.
                header = Path(folder, "all.hpp")
                header.write_text(ALL)
                flags = ["-std=c++17", MACRO, *INCLUDE_FLAGS]
                self.assert_accepted(run(compiler[0], "-xc++-header", header, "-o", f"{header}.gch", *flags))
                for wrong, _, words in CASES:
                    with self.subTest(compiler=compiler[0], code=wrong):
                        result = compile_text(compiler, program(wrong), MACRO, "-include", header)
                        self.assert_first_error(result, words)

    def assert_asks_for(self, text, words, *flags):
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler[0], text=text):
                self.assert_first_error(compile_text(compiler, text, *flags), words)

    def test_a_missing_header_or_standard_is_named(self):
        self.assert_asks_for(CORE + program("get_native<opencl>(q)"), "need <interop/opencl.hpp>")
        self.assert_asks_for(CORE + program("get_native<cuda>(x, q)"), "need INTEROP_EXPERIMENTAL")
        self.assert_asks_for(CORE, r"needs C\+\+17", "-std=c++14")

    @unittest.skipUnless(HAS_OLD_CUDA, "built without the old CUDA interop")
    def test_a_missing_or_late_macro_is_named(self):
        stable, experimental = including("interop/cuda.hpp"), including("experimental/interop/cuda.hpp")
        self.assert_asks_for(experimental, "needs INTEROP_EXPERIMENTAL")
        self.assert_asks_for(stable + program("make_queue<cuda>({}, borrow)"), "need INTEROP_EXPERIMENTAL")
        self.assert_asks_for(f"{CORE}#define INTEROP_EXPERIMENTAL\n{experimental}", "after the first interop header")

    @unittest.skipUnless(HAS_OLD_CUDA, "built without the old CUDA interop")
    def test_the_macro_changes_no_definition(self):
        """So files with and without it can be linked: outside CUDA's own headers, they see the same tokens."""

        def lines(*flags):
            text = run(*COMPILERS[0], "-E", *INCLUDE_FLAGS, *flags, "-", input=ALL, check=True).stdout
            kept, is_shared = [], False
            for line in text.splitlines():
                if line.startswith("# "):
                    is_shared = "/interop/" in line and not line.split('"')[1].endswith(("/cuda.h", "/cuda.hpp"))
                elif is_shared and line.strip():
                    kept.append(line)
            return kept

        without = lines()
        self.assertIn("namespace interop {", without)
        self.assertEqual(lines(MACRO), without)


if __name__ == "__main__":
    unittest.main()
