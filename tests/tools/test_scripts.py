"""The scripts, in a copy of their folder and with a PATH on which every tool that would change anything is a stub."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from pages import ROOT, blocks
from programs import InFolder

NOBODY = 65534

# What callgrind would write for two operations: the library's own work, a call to libc, and a call to the driver.
VALGRIND = """
for argument; do case $argument in --callgrind-out-file=*) dump=${argument#*=} ;; esac; done
library=$(readlink "${dump%/*}/libinterop.so.1")
shift 7
for name; do
  printf '%s\\n' "desc: Trigger: Client Request: $name 2" "ob=$library" fn=first '1 600' fn=second '2 400' \\
    cob=/lib/libc.so.6 cfn=lock@@GLIBC 'calls=2 1' '3 60' cob=/lib/libcuda.so.1 cfn=launch 'calls=2 1' '4 9000' \\
    ob=/lib/libc.so.6 fn=lock '1 60' >"$dump.$name"
done
"""


class WithStubs(InFolder):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.folder.chmod(0o755)
        self.log = self.folder / "log"
        self.log.touch()
        self.log.chmod(0o666)
        (self.folder / "bin").mkdir()
        for tool in ("bash", "cat", "dirname", "env", "grep", "readlink", "sed"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def stub(self, path, body):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{body}\n")
        file.chmod(0o755)

    def start(self, *command, status=0, **options):
        variables = {"PATH": str(self.folder / "bin"), "CUDA_PATH": str(self.folder / "cuda")}
        result = subprocess.run(command, env=variables, cwd="/", capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result


class Scripts(WithStubs):
    def setUp(self):
        super().setUp()
        self.scripts = shutil.copytree(ROOT / "scripts", self.folder / "scripts")
        for tool in ("apt-get", "cmake", "sudo"):
            self.stub(f"bin/{tool}", f'echo {tool} "$@" >>{self.log}')
        self.lack("none")
        self.stub("cuda/include/cuda.h", "cuGetProcAddress_v2")
        self.stub("cuda/include/nvrtc.h", "")
        for program in ("examples/heat", "bench/interop-bench"):
            self.stub(f"build/run/{program}", f"printf '%s|' {program} \"$@\"; exit 3")

    def lack(self, pattern):
        self.stub("bin/dpkg-query", f"case $3 in {pattern}) exit 1 ;; esac; echo installed")

    def calls(self):
        lines = self.log.read_text().splitlines()
        self.log.write_text("")
        return lines

    def test_demo_and_bench_build_one_release_program_and_become_it(self):
        for script, program in (("demo", "examples/heat"), ("bench", "bench/interop-bench")):
            output = self.start(self.scripts / script, "--size", "two words", status=3).stdout
            self.assertEqual(output, f"{program}|--size|two words|")
            configure, build = self.calls()
            self.assertRegex(configure, f"^cmake -S {self.folder} --preset release -B {self.folder}/build/run ")
            self.assertEqual(build, f"cmake --build {self.folder}/build/run --target {program.partition('/')[2]}")

    def test_demo_runs_nothing_after_a_build_that_fails(self):
        self.stub("bin/cmake", '[ "$1" != --build ]')
        self.assertEqual(self.start(self.scripts / "demo", status=1).stdout, "")

    def test_only_missing_packages_are_installed_as_root_or_through_sudo(self):
        self.lack("libze-dev|cmake")
        is_root = os.geteuid() == 0
        self.start(self.scripts / "demo", status=3, **{"user": NOBODY} if is_root else {})
        self.assertRegex(self.calls()[1], r"^sudo .*apt-get install .*=\d+ cmake libze-dev$")
        if is_root:
            self.start(self.scripts / "demo", status=3)
            self.assertRegex(self.calls()[1], r"^apt-get install .*=\d+ cmake libze-dev$")

    def test_the_tutorial_asks_only_for_packages_that_the_demo_installs_and_tools_that_it_shows(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        asked = set(re.search(r"apt-get install (.*)", page)[1].split())
        self.lack("*")
        self.start(self.scripts / "demo", status=3)
        commands = "".join(blocks(page, "sh") + blocks(page, "console"))
        shown = set(re.findall(r"^(?:\$ )?(\w+) ", commands, re.MULTILINE))
        self.assertEqual(asked - set(self.calls()[1].split()) - shown, set())

    def test_the_help_of_the_tests_lists_every_stage_and_a_wrong_one_installs_nothing(self):
        self.lack("*")
        stages = re.findall(r"^stage_([\w-]+)\(\)", (self.scripts / "test").read_text(), re.MULTILINE)
        self.assertCountEqual(re.findall(r"^  (\S+)", self.start(self.scripts / "test", "--help").stdout, re.M), stages)
        self.assertIn("'lunch'", self.start(self.scripts / "test", "lint", "lunch", status=2).stderr)
        self.assertEqual(self.calls(), [])


class OtherDrivers(WithStubs):
    def test_are_found_in_conda_and_the_listed_folders_and_one_failure_counts(self):
        (self.folder / "bin/realpath").symlink_to(shutil.which("realpath"))
        drivers = ["conda/etc/OpenCL/vendors/good.icd", "first/good.icd", "second/bad.icd"]
        for driver in (*drivers, "conda/etc/OpenCL/vendors/idle.icd"):
            self.stub(driver, "")
        self.stub("build/tools/interop-info", "case $OCL_ICD_VENDORS in */good.icd) echo opencl:0 ;; esac")
        self.stub("build/tests/conformance/conformance", f'echo "$OCL_ICD_VENDORS" >>{self.log}')
        self.stub("build/tests/stress/random_programs", "case $OCL_ICD_VENDORS in */bad.icd) exit 1 ;; esac")
        command = [ROOT / "tests/other_opencl_drivers.sh", self.folder / "build"]
        self.start(*command, status=77)
        vendors = f"INTEROP_TEST_OPENCL_VENDORS={self.folder}/first:{self.folder}/second"
        output = self.start("env", f"CONDA_PREFIX={self.folder}/conda", vendors, *command, status=1).stdout
        self.assertEqual(self.log.read_text().split(), [str(self.folder / driver) for driver in drivers])
        self.assertIn(f"FAILED {self.folder}/second/bad.icd", output)


class Count(WithStubs):
    def setUp(self):
        super().setUp()
        self.stub("bin/valgrind", f'{VALGRIND}\necho "$library" >>{self.log}')
        for file in ("build/tests/cost/cost_operations", "build/libinterop.so.1", "other.so"):
            self.stub(file, "")
        (self.folder / "build/libinterop.so").symlink_to("libinterop.so.1")

    def count(self, *arguments, status=0):
        script = ROOT / "tests/cost/count.py"
        result = self.start(sys.executable, "-B", script, "--build", self.folder / "build", *arguments, status=status)
        return [line.split() for line in (result.stdout + result.stderr).splitlines()]

    def test_the_columns_are_the_librarys_own_its_limit_and_libc(self):
        head, hop, *functions = self.count("--functions", "hop")
        self.assertEqual(head, ["case", "library", "limit", "libc"])
        self.assertEqual(hop[:2] + hop[3:], ["hop", "500", "30"])
        self.assertEqual(functions, [["300.0", "first"], ["200.0", "second"], ["30.0", "lock", "(libc)"]])

    def test_a_pattern_picks_cases_of_another_library_and_one_past_its_limit_fails(self):
        rows = {row[0]: row[1:] for row in self.count("--library", self.folder / "other.so", "launch*", status=1)[1:]}
        self.assertEqual(self.log.read_text(), f"{self.folder}/other.so\n")
        self.assertTrue(all(name.startswith("launch") for name in rows))
        self.assertEqual(rows["launch"][-2:], ["TOO", "MANY"])
        self.assertEqual(rows["launch_wait"], ["500", "30"])

    def test_a_pattern_that_matches_nothing_is_named(self):
        self.assertIn("'lunch*';", self.count("lunch*", status=2)[-1])


if __name__ == "__main__":
    unittest.main()
