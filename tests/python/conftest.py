"""The tests run on the installed package, and on the device that $INTEROP_DEVICE names or else the best."""

import os
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from pathlib import Path

import libinterop as li
import pytest
from kernels import Kernels


@pytest.fixture
def queue():
    return li.Queue()


@pytest.fixture(scope="session")
def kernels():
    return Kernels(li.Device())


@pytest.fixture
def gate():
    """An event for a host task to wait for, which holds its queue up. It opens by itself if the test fails."""
    event = threading.Event()
    timer = threading.Timer(20, event.set)
    timer.start()
    yield event
    timer.cancel()
    event.set()


@pytest.fixture
def must_wait(gate):
    """For a `with` block that can't end before the gate opens, which it does a little after the block has begun."""

    @contextmanager
    def block():
        opener = threading.Timer(0.03, gate.set)
        opener.start()
        yield
        assert gate.is_set(), "it didn't wait"

    return block


@pytest.fixture
def run_script(tmp_path):
    """Runs code in a new interpreter, and gives its output. It must end well, and print no error."""

    def run(code):
        script = tmp_path / "script.py"
        script.write_text("import libinterop as li, numpy as np\nfrom kernels import Kernels\n" + textwrap.dedent(code))
        path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        command = [sys.executable, "-B", "-X", "faulthandler", script]
        result = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, timeout=120)
        assert result.returncode == 0 and not result.stderr, result.stderr.decode()
        return result.stdout.decode().strip()

    return run
