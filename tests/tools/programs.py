"""Runs the built programs on this machine's devices, with two PoCL devices and the CUDA double if it is named."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
HAS_CUDA_DOUBLE = "CUDA_DOUBLE_DIR" in os.environ
# Makes the first PoCL device the same hardware as the double's first GPU.
SHARING = {"OPENCL_LAYERS": os.environ.get("SHARING_LAYER", "")}
RANK_VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID")


def environment(**settings):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("INTEROP_") and k not in RANK_VARIABLES}
    # PoCL 3 and later versions name the same device differently, and each ignores the other's name.
    variables.setdefault("POCL_DEVICES", "pthread pthread cpu cpu")
    if HAS_CUDA_DOUBLE:
        folders = [variables["CUDA_DOUBLE_DIR"], variables.get("LD_LIBRARY_PATH")]
        variables["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    return {**variables, **{name: str(value) for name, value in settings.items()}}


def run(program, *arguments, status=0, **settings):
    command = [BUILD / program, *arguments]
    result = subprocess.run(command, env=environment(**settings), capture_output=True, text=True)
    assert result.returncode == status, f"{command} gave {result.returncode}\n{result.stdout}{result.stderr}"
    return result


def info(**settings):
    return json.loads(run("tools/interop-info", "--json", **settings).stdout)


@functools.cache
def devices():
    return info()["devices"]


def pocl_pair():
    first, second = (device["selector"] for device in devices() if "Portable" in device["platform"])
    return first, second


def read_trace(path):
    return json.loads(Path(path).read_bytes().decode("utf-8"))["traceEvents"]


def of_category(events, category):
    return [event for event in events if event.get("cat") == category]


needs_cuda_double = unittest.skipUnless(HAS_CUDA_DOUBLE, "the CUDA double wasn't built")
needs_sharing = unittest.skipUnless(SHARING["OPENCL_LAYERS"], "the CUDA double's OpenCL layer wasn't built")


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
