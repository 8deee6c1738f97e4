"""The library picks the kernels that may start early by their PTX. This checks their machine code, with no GPU."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import kernels
from machine_code import find_early_instructions, read_functions

SKIPPED = 77
GUARDED = "INTEROP_DETAIL_guarded_"
NVDISASM = os.environ["NVDISASM"]

# These must stay listed, or the check would pass by looking at nothing.
USUAL = {"empty", "store", "triad", "uniform_load", "restricted_update", "constants", "atomics", "local_tile"}
USUAL |= {GUARDED + "triad", GUARDED + "constants", GUARDED + "three_dimensions"}


def build(language, source, options=""):
    """Gives the names that the library lists, and what each function of the cubin does before its wait."""
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "kernels.cubin"
        command = [os.environ["WRITE_CUBIN"], language, source, options, cubin]
        built = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if built.returncode == SKIPPED:
            raise unittest.SkipTest("there is no NVRTC")
        assert built.returncode == 0, f"the kernels don't build with the options '{options}'"
        listing = subprocess.check_output([NVDISASM, "--print-code", cubin], text=True)
    early = {name: find_early_instructions(function) for name, function in read_functions(listing).items()}
    return set(built.stdout.split()), early


class Waits(unittest.TestCase):
    def check(self, source, options, expected):
        listed, early = build("portable", source, options)
        self.assertEqual(expected - listed, set(), "these aren't listed")
        self.assertEqual({name: early[name] for name in listed if early[name]}, {})
        return listed

    def test_come_first_in_every_listed_kernel(self):
        listed = self.check(kernels.PORTABLE, "", USUAL | {"inlined", "subgroups", "private_array", "local_argument"})
        self.assertFalse(listed & {"restricted_const", GUARDED + "restricted_const", "restricted_apart"})

    def test_come_first_with_fast_math(self):
        self.check(kernels.PORTABLE, "-ffast-math", USUAL | {"sine"})

    def test_come_first_with_options_that_steer_the_assembler(self):
        for options in ["--maxrregcount=24", "--extra-device-vectorization", "-Xptxas -O1", "-Xptxas -O0", "-G"]:
            with self.subTest(options):
                self.check(kernels.PORTABLE, options, USUAL)

    def test_come_before_a_call(self):
        self.check(kernels.PORTABLE_WITH_CALLS, "", {"not_inlined", GUARDED + "not_inlined"})

    def test_are_seen_to_come_late_in_planted_kernels(self):
        listed, early = build("cuda", kernels.PLANTED)
        self.assertEqual(listed, set())
        self.assertEqual(early["waits_first"] + early["waits_on_each_path"], [])
        faults = {
            "loads_first": "LDG",
            "stores_first": "STG",
            "adds_first": "RED|ATOM",
            "looks_up_first": r"c\[0x3\]",
            "calls_first": "CALL",
            "may_skip": "LDG",
            "waits_in_a_loop": "LDG",
            "may_leave": "EXIT",
            "never_waits": "EXIT",
        }
        for name, fault in faults.items():
            with self.subTest(name):
                self.assertRegex("\n".join(early[name]), fault)


if __name__ == "__main__":
    if not os.access(NVDISASM, os.X_OK):
        print("skipped: there is no nvdisasm; install a CUDA toolkit or nvidia-cuda-nvdisasm, and configure again")
        sys.exit(SKIPPED)
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
