"""Reaching a buffer's contents on the host.

A map can't be interrupted, and makes the library refuse other commands from the moment that it begins to wait. So the
waiting is done by a host task on a spare queue, which is ordered like any other command.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _blocking, _core, _weak
from ._errors import Error, Status
from ._layout import Layout
from ._uses import ON_HOST, READ, READ_WRITE

if TYPE_CHECKING:
    from ._queue import Queue

live_queues: _weak.Set["Queue"] = _weak.Set()


def _visit(near: "Queue | None", buffer: _core.Handle, access: int, visitor: Callable[[int], object]) -> None:
    """Calls `visitor` with the address of the contents, after the commands that conflict."""
    if _core.is_in_callback():
        raise Error("a callback can't wait for a Buffer; give that to the host task", Status.INVALID_STATE)
    near = near or next(iter(live_queues), None)
    if near is None:  # then no command is left to wait for but on a device
        mapping, address = _core.buffer_map(buffer, access)
        visitor(address)
        return _core.buffer_unmap(mapping)

    def task(running: _core.Handle, buffers: list[_core.Handle]) -> None:
        visitor(_core.buffer_host(buffers.pop(), running))

    try:
        spare = [near._spare_queues.pop()]
    except IndexError:
        spare = [_core.queue_create(near.context._handle, near.device._handle, 0)]
    try:
        _core.queue_callback(spare[0], True, task, ((buffer, access | ON_HOST),))
        _core.queue_wait(spare[0])
    except KeyboardInterrupt:
        _blocking.in_background(spare.clear)  # its release waits for the task
        raise
    near._spare_queues.append(spare[0])


def wait(near: "Queue | None", buffer: _core.Handle, access: int) -> None:
    """Afterwards a map with that access has nothing to wait for."""
    # A task that writes would spoil the whole buffer if it met a spoiled part.
    for each in (READ,) if access == READ else (READ, READ_WRITE):
        _visit(near, buffer, each, lambda address: None)


def copy(near: "Queue | None", buffer: _core.Handle, layout: Layout) -> np.ndarray[Any, Any]:
    result = np.empty(layout.shape, layout.element.dtype)
    _visit(near, buffer, READ, lambda address: np.copyto(result, layout.on_host(address, False)))
    return result


class Map:
    """What Buffer.map gives, for a `with` block."""

    def __init__(self, near: "Queue | None", buffer: _core.Handle, layout: Layout, access: int) -> None:
        self._near, self._buffer, self._layout, self._access = near, buffer, layout, access
        self._entered: list[tuple[_core.Handle, np.ndarray[Any, Any]]] = []

    def __enter__(self) -> np.ndarray[Any, Any]:
        wait(self._near, self._buffer, self._access)
        mapping, address = _core.buffer_map(self._buffer, self._access)
        array = self._layout.on_host(address, self._access != READ, self._buffer)
        self._entered.append((mapping, array))
        return array

    def __exit__(self, *details: object) -> None:
        mapping, array = self._entered.pop()
        _core.buffer_unmap(mapping)
        array.flags.writeable = False
