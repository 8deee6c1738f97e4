"""Lets Ctrl-C end calls that the library can't interrupt, by making them on another thread.

Locks that are written in Python, as in `threading` and `concurrent.futures`, can stay taken after Ctrl-C, so
none is used.
"""

import _thread
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from . import _core, _weak

SLICE_SECONDS = 0.05

# A flush can take long only behind one of these, or behind another backend's work.
pending_host_tasks: _weak.Set[Callable[..., object]] = _weak.Set()


def in_background(call: Callable[[], object]) -> None:
    """For the cleaning up after an exception, so a failure is dropped."""

    def run() -> None:
        with suppress(BaseException):
            call()

    _thread.start_new_thread(run, ())


def _await_outcome(outcome: SimpleQueue[BaseException | None]) -> BaseException | None:
    """Waits in slices, as a signal that comes just before the sleep, or to another thread, doesn't end the sleep."""
    while True:
        try:
            return outcome.get(timeout=SLICE_SECONDS)
        except Empty:
            pass


def past_host_tasks(call: Callable[[_core.Handle], None], queue: _core.Handle) -> None:
    """Makes a call that waits for the queue's backlog. After an interrupt the call goes on."""
    if not pending_host_tasks or _core.is_in_callback() or not threading.main_thread().is_alive():
        return call(queue)
    outcome: SimpleQueue[BaseException | None] = SimpleQueue()

    def run() -> None:
        try:
            call(queue)
        except BaseException as exception:
            outcome.put(exception)
        else:
            outcome.put(None)

    in_background(run)
    if (failure := _await_outcome(outcome)) is not None:
        try:
            raise failure
        finally:
            del failure  # or it would form a cycle with its traceback
