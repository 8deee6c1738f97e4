"""Python functions in a queue's order."""

import inspect
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _blocking, _checks, _core, _natives, _operands
from ._errors import ArgumentError, CallbackFailure
from ._uses import ON_HOST, READ_WRITE, WRITE

if TYPE_CHECKING:
    from ._queue import Queue

_LAZY_KINDS = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)


def _remember(exception: BaseException, failures: list[CallbackFailure]) -> tuple[int, str]:
    failures.append(failure := CallbackFailure(exception))
    summary = traceback.format_exception_only(exception)[0].strip()
    return failure.code, summary.encode(errors="replace").decode().replace("\0", " ")


def submit(queue: "Queue", function: Callable[..., object], args: tuple[object, ...], is_host_task: bool) -> None:
    if not callable(function):
        raise ArgumentError(f"function must be callable, not {_checks.type_name(function)}")
    if any(is_lazy(function) for is_lazy in _LAZY_KINDS):
        raise ArgumentError("function can't be async or a generator, because calling one doesn't run it")
    for index, each in enumerate(args):
        if isinstance(each, str | int | float):
            raise ArgumentError(f"args[{index}] must be an array or a Buffer; bind other values with functools.partial")
    operands = [_operands.examine(queue, f"args[{index}]", each) for index, each in enumerate(args)]
    # The callback must hold neither the queue nor the buffers, whose releases may wait for it.
    layouts, accesses = [each.layout for each in operands], [each.access & READ_WRITE for each in operands]
    are_pointers = [each.is_pointer for each in operands]
    device, failures = queue.device._handle, queue._failures

    def run(running: _core.Handle, buffers: list[_core.Handle]) -> tuple[int, str] | None:
        try:
            if is_host_task:
                parts = zip(buffers, layouts, accesses, strict=True)
                function(*(lay.on_host(_core.buffer_host(b, running), bool(how & WRITE), b) for b, lay, how in parts))
            else:
                uses = zip(buffers, accesses, are_pointers, strict=True)
                natives = [_core.native_get(_natives.BUFFER, b, device, running, how, p) for b, how, p in uses]
                function(_core.native_get(_natives.QUEUE, running, device), *natives)
        except BaseException as exception:
            return _remember(exception, failures)
        finally:
            buffers.clear()
        return None

    def command(handles: list[_core.Handle]) -> None:
        place = ON_HOST if is_host_task else 0
        if is_host_task:
            _blocking.pending_host_tasks.add(run)
        declared = (each.access | place for each in operands)
        _core.queue_callback(queue._handle, is_host_task, run, tuple(zip(handles, declared, strict=True)))

    _operands.submit(queue, operands, command)
