"""Recorded commands."""

import weakref
from contextlib import suppress
from typing import TYPE_CHECKING

from . import _checks, _core
from ._errors import Error, Status

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._program import Kernel
    from ._queue import Queue


class Graph(_checks.Unpicklable):
    """The commands of a `with queue.record()` block, for Queue.replay. Its buffers, sizes and values are fixed.

    Attributes:
        is_native: Whether it is the driver's own graph, and not a list of commands.
    """

    is_native: bool

    _handle: _core.Handle | None
    _kernels: set["Kernel"]  # which keep the owners of borrowed handles
    _wrapped: set["Buffer"]

    def __init__(self) -> None:
        raise TypeError("use Queue.record")


class Recording:
    """What Queue.record gives, for a `with` block."""

    def __init__(self, queue: "Queue", is_by_buffers: bool) -> None:
        self._queue, self._is_by_buffers = queue, is_by_buffers

    def __enter__(self) -> Graph:
        if self._queue._graph is not None:
            raise Error("the queue is recording already", Status.INVALID_STATE)
        self._queue.flush()  # what earlier host tasks submit must run, and not be recorded
        self._graph = graph = object.__new__(Graph)
        graph._handle, graph._kernels, graph._wrapped, graph.is_native = None, set(), set(), False
        # Ctrl-C can come before __exit__ has begun.
        self._drop = weakref.finalize(self, _drop, self._queue, graph)
        self._queue._graph = graph
        try:
            _core.queue_begin_recording(self._queue._handle, self._is_by_buffers)
        except Error:
            self._queue._graph = None
            raise
        return graph

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self._graph._handle, self._graph.is_native = _end(self._queue)
            self._drop.detach()
        else:
            self._drop()


def _end(queue: "Queue") -> tuple[_core.Handle, bool]:
    try:
        return _core.queue_end_recording(queue._handle)
    finally:
        queue._graph = None


def _drop(queue: "Queue", graph: Graph) -> None:
    if queue._graph is graph and not _core.is_exiting():
        with suppress(Exception):
            _end(queue)


def replay(queue: "Queue", graph: Graph) -> None:
    handle = _checks.instance("graph", graph, Graph)._handle
    if handle is None:
        raise Error("the graph's recording hasn't ended, or has failed", Status.INVALID_STATE)
    for buffer in graph._wrapped:
        buffer._open("a wrapped array of the graph")
    _core.queue_replay(queue._handle, handle)
