"""Kernels on CUDA, OpenCL and Level Zero, for the arrays and streams that you already have.

import libinterop as li

queue = li.Queue()  # the best device; or "cuda", "opencl:cpu", li.Queue.borrow(torch.cuda.current_stream())
saxpy = li.Program(queue, source).kernel("saxpy")
queue.launch(saxpy, n, 2.0, x, y)  # x and y are arrays of any framework
queue.wait()
"""

from . import _core, _queue  # noqa: F401 (the modules need Queue to be defined first)
from ._buffer import Buffer
from ._device import Context, Device, devices
from ._errors import ArgumentError, Error, Status
from ._event import Event
from ._graph import Graph
from ._program import Kernel, Program
from ._queue import Queue
from ._uses import local, read, read_write, value, write

__all__ = [
    "ArgumentError",
    "Buffer",
    "Context",
    "Device",
    "Error",
    "Event",
    "Graph",
    "Kernel",
    "Program",
    "Queue",
    "Status",
    "devices",
    "local",
    "read",
    "read_write",
    "value",
    "write",
]
__version__: str = _core.version()

for _name in __all__:
    globals()[_name].__module__ = __name__
