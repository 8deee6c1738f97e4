"""What the compiler tells a user of either CUDA ABI. Each misuse differs from an accepted use in one place."""

import re
import tempfile
import unittest
from pathlib import Path

from build_under_test import (
    COMPILERS,
    HAS_CUDA,
    HAS_OLD_CUDA,
    INCLUDE_FLAGS,
    LIBRARY,
    MAJOR,
    STABLE_HEADERS,
    compile_text,
    including,
    run,
)

STABLE = including("interop/cuda.h")
EXPERIMENTAL = including("experimental/interop/cuda.h")
CORE = including("interop/interop.h")
MACRO = "#define INTEROP_EXPERIMENTAL\n"
QUIET = "#define INTEROP_NO_DEPRECATION_WARNINGS\n"

OLD_CALLS = [
    "CUcontext native; return interop_cuda_context_get_native(context, &native);",
    "CUdeviceptr native; return interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ, &native);",
]
NEW_CALLS = [
    "CUcontext native; size_t total; return interop_cuda_context_get_native(context, 1, &native, &total);",
    "float *native; return interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ, &native);",
    "float *native = 0;"
    "return interop_cuda_buffer_make_from_native(queue, native, 1, INTEROP_READ, INTEROP_BORROW, &buffer);",
    "return interop_cuda_queue_make_from_native(context, device, 0, INTEROP_BORROW, &queue);",
]
UNCHANGED_CALLS = [
    "CUdevice native; return interop_cuda_device_get_native(device, &native);",
    "CUstream native; return interop_cuda_queue_get_native(queue, &native);",
    "CUevent native; return interop_cuda_event_get_native(event, &native);",
]
WRONG_CALLS = [
    "float *native = 0; return interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ, native);",
    "CUdeviceptr native = 0;"
    "return interop_cuda_buffer_make_from_native(queue, native, 1, INTEROP_READ, INTEROP_BORROW, &buffer);",
    "CUstream native; return interop_cuda_queue_get_native(context, &native);",
    "CUevent native; return interop_cuda_queue_get_native(queue, &native);",
]
HANDLES = ", ".join(f"interop_{name} *{name}" for name in ("device", "context", "queue", "event", "buffer"))


def outcomes(prelude, calls, *flags):
    functions = "".join(f"int use_{index}({HANDLES}) {{ {call} }}\n" for index, call in enumerate(calls))
    return [compile_text(compiler, prelude + functions, *flags) for compiler in COMPILERS]


class Case(unittest.TestCase):
    def assert_accepted(self, prelude, calls):
        for result in outcomes(prelude, calls, "-Wall", "-pedantic-errors"):
            self.assertEqual((result.returncode, result.stdout), (0, ""))

    def assert_each_refused(self, prelude, calls):
        # C compilers before gcc 14 and clang 16 only warn of these violations of the standard.
        for call in calls:
            for result in outcomes(prelude, [call], "-pedantic-errors", "-Werror=implicit-function-declaration"):
                self.assertNotEqual(result.returncode, 0, f"{result.args[0]} accepts {call}")

    def assert_one_error(self, prelude, message):
        for result in outcomes(prelude, []):
            errors = re.findall(r"^\S+ error: .*", result.stdout, re.M)
            self.assertEqual(len(errors), 1, result.stdout)
            self.assertIn(message, errors[0])


class Versions(Case):
    def test_versions_compare_in_the_preprocessor(self):
        wanted = f"INTEROP_VERSION >= INTEROP_MAKE_VERSION({MAJOR}, 0, 0)"
        wanted += f" && INTEROP_VERSION < INTEROP_MAKE_VERSION({MAJOR + 1}, 0, 0)"
        wanted += f" && INTEROP_HAS_CUDA == {HAS_CUDA:d} && INTEROP_HAS_OLD_CUDA_INTEROP == {MAJOR == 1:d}"
        self.assert_accepted(f"{CORE}#if !({wanted})\n#error\n#endif\n", [])

    def test_a_file_can_ask_which_form_it_sees(self):
        for macro, is_new in (("", MAJOR > 1), (MACRO, True)):
            text = f'{macro}{CORE}_Static_assert(INTEROP_USES_NEW_CUDA_INTEROP == {is_new:d}, "");'
            result = compile_text(COMPILERS[0], text)
            self.assertEqual(result.returncode, 0, result.stdout)

    def test_the_macro_changes_no_header_but_cudas(self):
        text = including(*(header for header in STABLE_HEADERS if not header.endswith("/cuda.h")))
        plain, ported = (
            run("gcc", "-E", "-P", "-dD", *INCLUDE_FLAGS, "-", input=m + text, check=True) for m in ("", MACRO)
        )
        changed = set(plain.stdout.splitlines()) ^ set(ported.stdout.splitlines())
        self.assertLessEqual(
            {line.split()[1] for line in changed}, {"INTEROP_EXPERIMENTAL", "INTEROP_USES_NEW_CUDA_INTEROP"}
        )

    def test_cmake_offers_the_library_only_to_projects_of_its_major_version(self):
        for wanted in (1, 2):
            script = f"""set(PACKAGE_FIND_VERSION {wanted}.0)
                set(PACKAGE_FIND_VERSION_MAJOR {wanted})
                include("{Path(LIBRARY).parent}/interop-config-version.cmake")
                message(${{PACKAGE_VERSION_COMPATIBLE}})"""
            with tempfile.NamedTemporaryFile("w") as file:
                print(script, file=file, flush=True)
                self.assertEqual(run("cmake", "-P", file.name).stdout, "TRUE\n" if wanted == MAJOR else "FALSE\n")


@unittest.skipUnless(HAS_CUDA, "built without CUDA")
class PortedCode(Case):
    def test_it_compiles_without_a_warning(self):
        for header in (STABLE, EXPERIMENTAL):
            self.assert_accepted(MACRO + header, NEW_CALLS + UNCHANGED_CALLS)

    def test_old_calls_are_refused(self):
        self.assert_each_refused(MACRO + STABLE, OLD_CALLS)

    def test_wrong_types_are_refused(self):
        self.assert_each_refused(MACRO + STABLE, WRONG_CALLS)


@unittest.skipUnless(HAS_OLD_CUDA, "built without the old CUDA interop")
class BeforeTheBreak(Case):
    def test_old_calls_warn_with_the_macro_and_the_version(self):
        for result in outcomes(STABLE, OLD_CALLS):
            self.assertEqual(result.returncode, 0, result.stdout)
            warnings = re.findall(r"warning: .*deprecated.* 2\.0.*INTEROP_EXPERIMENTAL", result.stdout)
            self.assertEqual(len(warnings), len(OLD_CALLS), result.stdout)

    def test_the_warnings_can_be_silenced(self):
        self.assert_accepted(QUIET + STABLE, OLD_CALLS)

    def test_what_stays_does_not_warn(self):
        self.assert_accepted(STABLE, UNCHANGED_CALLS)

    def test_new_calls_need_the_macro(self):
        self.assert_each_refused(QUIET + STABLE, NEW_CALLS)

    def test_the_experimental_header_needs_the_macro(self):
        for earlier in ("", CORE, STABLE):
            self.assert_one_error(earlier + EXPERIMENTAL, "needs INTEROP_EXPERIMENTAL")

    def test_a_late_macro_is_one_error(self):
        for earlier in (CORE, STABLE):
            for later in (STABLE, EXPERIMENTAL + STABLE):
                self.assert_one_error(earlier + MACRO + later, "after the first interop header")


@unittest.skipUnless(HAS_CUDA and not HAS_OLD_CUDA, "not the break build")
class AfterTheBreak(Case):
    def test_the_macro_does_nothing(self):
        for prelude in (STABLE, EXPERIMENTAL, CORE + MACRO + STABLE):
            self.assert_accepted(prelude, NEW_CALLS + UNCHANGED_CALLS)

    def test_old_calls_are_refused(self):
        self.assert_each_refused(QUIET + STABLE, OLD_CALLS)


if __name__ == "__main__":
    unittest.main()
