"""Lets Ctrl-C end calls that the library can't interrupt, by making them on another thread."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from . import _core

T = TypeVar("T")
_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]

# The standard thread pool would hold up the exit for a call that has been abandoned.
_idle_workers: list[_Jobs] = []
os.register_at_fork(after_in_child=_idle_workers.clear)


def _serve(jobs: _Jobs) -> None:
    while True:
        call, future = jobs.get()
        report: Callable[[Any], None]
        try:
            outcome, report = call(), future.set_result
        except BaseException as exception:
            outcome, report = exception, future.set_exception
        del call
        _idle_workers.append(jobs)
        report(outcome)
        del future, outcome, report


def in_background(call: Callable[[], T]) -> Future[T]:
    try:
        jobs = _idle_workers.pop()
    except IndexError:
        jobs = SimpleQueue()
        threading.Thread(target=_serve, args=(jobs,), name="libinterop", daemon=True).start()
    future: Future[T] = Future()
    jobs.put((call, future))
    return future


def interruptibly(call: Callable[[], T], abandon: Callable[[Future[T]], None] = lambda future: None) -> T:
    """After an interrupt the call goes on, and `abandon` is told."""
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive() or _core.is_in_callback():
        return call()
    future = in_background(call)
    try:
        future.exception()
    except BaseException:
        abandon(future)
        raise
    try:
        return future.result()
    finally:
        del future  # or an exception's traceback would form a cycle with it
