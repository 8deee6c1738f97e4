"""Recorded commands."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from . import _blocking, _checks, _core
from ._errors import Error, Status

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._program import Kernel
    from ._queue import Queue


class Graph(_checks.Unpicklable):
    """The commands of a `with queue.record()` block, for Queue.replay. Its buffers, sizes and values are fixed."""

    is_native: bool
    """Whether it is the driver's own graph, and not a list of commands."""

    _handle: _core.Handle | None
    _kernels: set["Kernel"]  # which keep the owners of borrowed handles
    _wrapped: set["Buffer"]

    def __init__(self) -> None:
        raise TypeError("use Queue.record")


@contextmanager
def record(queue: "Queue") -> Iterator[Graph]:
    graph = object.__new__(Graph)
    graph._handle, graph._kernels, graph._wrapped, graph.is_native = None, set(), set(), False
    _core.queue_begin_recording(queue._handle)
    queue._graph = graph
    try:
        yield graph
    except BaseException:
        queue._graph = None
        with suppress(Exception):
            _blocking.interruptibly(lambda: _core.queue_end_recording(queue._handle))
        raise
    queue._graph = None
    graph._handle, graph.is_native = _blocking.interruptibly(lambda: _core.queue_end_recording(queue._handle))


def replay(queue: "Queue", graph: Graph) -> None:
    handle = _checks.instance("graph", graph, Graph)._handle
    if handle is None:
        raise Error("the graph's recording hasn't ended, or has failed", Status.INVALID_STATE)
    for buffer in graph._wrapped:
        buffer._open("a wrapped array of the graph")
    _core.queue_replay(queue._handle, handle)
