"""Events."""

import math
import sys
from typing import TYPE_CHECKING

from . import _checks, _core, _natives
from ._device import Context, Device, borrow_object, locate_handle
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._queue import Queue


class Event(_checks.Unpicklable):
    """A point in a queue's work, from Queue.record_event."""

    _handle: _core.Handle
    _context: Context

    def __init__(self) -> None:
        raise TypeError("use Queue.record_event or Event.borrow")

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | str | None" = None) -> "Event":
        """Wraps an event of PyTorch, CuPy or PyOpenCL, or a native handle, of the context of `where`."""
        made, _, context = borrow_object(_natives.EVENT, handle, *locate_handle(handle, where))
        return event_of(made, context)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for at most `timeout` seconds, and tells whether the event has finished. Raises its work's failure."""
        if timeout is not None and not (isinstance(timeout, int | float) and timeout >= 0):
            raise ArgumentError(f"timeout must be None or a number of seconds from 0 up, not {timeout!r}")
        nanoseconds = (math.inf if timeout is None else timeout) * 1e9
        return _core.event_wait(self._handle, int(min(nanoseconds, sys.maxsize)))

    def query(self) -> bool:
        """Tells whether the event has finished, without waiting. Raises its work's failure."""
        return _core.event_query(self._handle)

    def seconds_until(self, end: "Event") -> float:
        """Waits for both events, and gives the device's time between them. Their queues need `profiling=True`."""
        self.wait()
        _checks.instance("end", end, Event).wait()
        return _core.event_elapsed(self._handle, end._handle) / 1e9

    @property
    def native(self) -> int:
        """The CUevent, cl_event or ze_event_handle_t. It lives as long as this object."""
        return _core.native_get(_natives.EVENT, self._handle, self._context.device._handle)


def event_of(handle: _core.Handle, context: Context) -> Event:
    event = object.__new__(Event)
    event._handle, event._context = handle, context
    return event
