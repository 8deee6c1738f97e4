"""Where the library looks for NVRTC, and what a set-user-ID program ignores."""

import ctypes
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from programs import BUILD, InFolder, needs_cuda_double

DOUBLE = Path(os.environ.get("CUDA_DOUBLE_DIR", ""))
VARIABLES = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"]
KNOWN_TO_NONE, KNOWN_TO_12, NEWER_THAN_ALL = 20, 70, 99
NOBODY = 65534


@needs_cuda_double
class Search(InFolder):
    def setUp(self):
        super().setUp()
        self.program = self.folder / "own/bin/find_nvrtc"
        self.program.parent.mkdir(parents=True)
        shutil.copy(BUILD / "tests/tools/find_nvrtc", self.program)

    def install(self, *folders):
        """Puts a copy of the double of NVRTC 12.8 in each folder. A link would count as loaded already."""
        for folder in folders:
            (self.folder / folder).mkdir(parents=True)
            for name in ("libnvrtc.so.12", "libnvrtc-builtins.so.12.8"):
                shutil.copy(DOUBLE / "lib" / name, self.folder / folder)
        return list(folders)

    def search(self, architecture, variables, driver=13000, program=None, **options):
        """Gives the outcome, and the folders of the test's own NVRTCs that were tried, in order."""
        command = [program or self.program, DOUBLE / "libcuda.so.1", str(architecture), str(driver)]
        settings = {name: str(self.folder / value) for name, value in variables.items()}
        result = subprocess.run(command, env=settings, stdout=subprocess.PIPE, text=True, check=True, **options)
        outcome, *self.loaded = result.stdout.splitlines()
        tried = [
            Path(options.get("cwd", ""), path).resolve() for path in self.loaded if path.endswith("/libnvrtc.so.12")
        ]
        own = [path.parent for path in tried if path.is_relative_to(self.folder.resolve())]
        if architecture != KNOWN_TO_NONE and len(own) < len(tried):
            self.skipTest("this machine has an NVRTC 12 of its own")
        return outcome, [str(folder.relative_to(self.folder.resolve())) for folder in own]

    def test_every_place_is_tried_in_order(self):
        folders = self.install("loader", *(f"{name}/lib" for name in VARIABLES), "own/lib", "home/.local/lib")
        variables = {name: name for name in VARIABLES} | {"LD_LIBRARY_PATH": "loader", "HOME": "home"}
        self.assertEqual(self.search(KNOWN_TO_NONE, variables), ("none plain", folders))

    def test_the_systems_toolkit_comes_last(self):
        toolkits = sorted(Path("/usr/local").glob("cuda*/lib64/libnvrtc.so.13"))
        if not toolkits:
            self.skipTest("/usr/local has no toolkit of CUDA 13")
        self.install("home/.local/lib")
        self.search(KNOWN_TO_NONE, {"HOME": "home", "LD_LIBRARY_PATH": DOUBLE})
        tried = [path for path in self.loaded if "/libnvrtc.so." in path]
        self.assertEqual(tried[0], str(DOUBLE / "libnvrtc.so.13"))
        after_home = tried[tried.index(str(self.folder / "home/.local/lib/libnvrtc.so.12")) :]
        self.assertIn(toolkits[0].resolve(), [Path(path).resolve() for path in after_home])

    def test_the_first_that_fits_ends_the_search_and_brings_its_builtins(self):
        folders = self.install("first/lib64", "first/lib", "second/lib")
        variables = {"CUDA_PATH": "first", "CONDA_PREFIX": "second", "LD_LIBRARY_PATH": DOUBLE}
        self.assertEqual(self.search(KNOWN_TO_12, variables), ("found plain", folders[:1]))
        builtins = [path for path in self.loaded if "builtins" in path]
        self.assertEqual(builtins, [str(self.folder / "first/lib64/libnvrtc-builtins.so.12.8")])
        self.assertNotRegex("\n".join(self.loaded), "libOpenCL|libze_loader|libocloc|libstdc")

    def test_a_folder_may_have_any_name(self):
        names = ["run [2]", "{a,b}", "back\\slash", "what?*"]
        folders = self.install(*(f"{name}/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib" for name in names))
        self.install("what else/lib", "what? else/lib", "a/lib")
        self.assertEqual(self.search(KNOWN_TO_NONE, dict(zip(VARIABLES, names, strict=True)))[1], folders)

    def test_the_programs_prefix_counts_however_it_is_started(self):
        folders = self.install("own/lib")
        for folder, program in ((".", "own/bin/find_nvrtc"), ("own", "bin/find_nvrtc"), ("own/bin", "./find_nvrtc")):
            found = self.search(KNOWN_TO_12, {}, program=program, cwd=self.folder / folder)
            self.assertEqual(found, ("found plain", folders), program)
        # A Python environment's interpreter is a link to the system's.
        self.program.unlink()
        self.program.symlink_to(BUILD / "tests/tools/find_nvrtc")
        self.assertEqual(self.search(KNOWN_TO_12, {}), ("found plain", folders))

    def test_ptx_needs_an_nvrtc_that_is_no_newer_than_the_driver(self):
        self.install("own/lib")
        self.assertEqual(self.search(NEWER_THAN_ALL, {}, driver=12080)[0], "found plain")
        self.assertEqual(self.search(NEWER_THAN_ALL, {}, driver=12070)[0], "none plain")

    @unittest.skipUnless(os.geteuid() == 0, "only root can start a program whose real user is another")
    def test_a_set_user_id_program_takes_no_path_from_its_caller(self):
        folders = self.install(*(f"{name}/lib" for name in VARIABLES), "own/lib", "home/.local/lib")
        variables = {name: name for name in VARIABLES} | {"HOME": "home", "XDG_CACHE_HOME": "xdg"}
        variables |= {"INTEROP_CACHE": "cache", "INTEROP_TRACE": "trace.json", "TMPDIR": "temporary"}
        temporary = self.folder / "temporary"
        temporary.mkdir()
        os.utime(temporary, (0, 0))
        before = set(self.folder.rglob("*"))
        # The kernel treats this like a set-user-ID file of root's, and no such file has to exist.
        try:
            secure = self.search(KNOWN_TO_NONE, variables, preexec_fn=lambda: os.setresuid(NOBODY, 0, 0))
        except subprocess.SubprocessError as error:
            if isinstance(error, subprocess.CalledProcessError):
                raise
            self.skipTest("root can't change its real user here")
        self.assertEqual(secure, ("none secure", []))
        self.assertEqual(set(self.folder.rglob("*")), before)
        self.assertEqual(temporary.stat().st_mtime, 0)
        self.assertEqual(self.search(KNOWN_TO_NONE, variables), ("none plain", folders))
        self.assertTrue((self.folder / "cache").is_dir() and (self.folder / "trace.json").is_file())
        self.assertNotEqual(temporary.stat().st_mtime, 0)


class Loading(unittest.TestCase):
    def test_the_library_starts_no_thread(self):
        before = os.listdir("/proc/self/task")
        ctypes.CDLL(BUILD / "libinterop.so")
        self.assertEqual(os.listdir("/proc/self/task"), before)


if __name__ == "__main__":
    unittest.main()
