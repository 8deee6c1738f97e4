"""The Queue of each native queue that other code knows, so that one stream has one order and one error."""

import functools
import sys
import weakref
from typing import Any

from . import _checks, _core, _natives, _queue, _sycl
from ._device import Context, Device, context_of, device_of
from ._errors import ArgumentError, Error, Status

# By the device's selector, which is "opencl" for all of that backend, and the handle.
known: "weakref.WeakValueDictionary[tuple[str, int], _queue.Queue]" = weakref.WeakValueDictionary()


def key(device: Device, native: int) -> tuple[str, int]:
    return "opencl" if device.backend == "opencl" else device.selector, native


@functools.cache
def cuda_device(number: int) -> Device:
    return Device(f"cuda:{number}")


@functools.cache
def import_queue(number: int) -> "_queue.Queue":
    """A stream that waits for producers who don't tell theirs."""
    return _queue.Queue(cuda_device(number))


def cuda_queue(number: int, stream: int) -> "_queue.Queue":
    """The queue of a stream that a protocol gave as a number."""
    owner = None
    if stream > 2 and (cupy := sys.modules.get("cupy")) and (current := cupy.cuda.get_current_stream()).ptr == stream:
        owner = current  # CuPy destroys a stream with its object
    return _find_or_wrap(stream, owner, cuda_device(number), None, 0)


def borrow(stream: Any, where: "str | Device | Context | None", ordinal: int) -> "_queue.Queue":  # noqa: ANN401
    if _sycl.is_queue(stream):
        return _sycl.borrow(stream)
    context = where if isinstance(where, Context) else None
    device = where.device if isinstance(where, Context) else _find_device(stream) if where is None else Device(where)
    protocol = getattr(stream, "__cuda_stream__", None) if device.backend == "cuda" else None
    handle = (protocol() if callable(protocol) else protocol)[1] if protocol else stream
    return _find_or_wrap(_natives.number_of(handle, _natives.QUEUE, device.backend), stream, device, context, ordinal)


def _find_device(stream: Any) -> Device:  # noqa: ANN401
    if hasattr(stream, "int_ptr"):
        return Device("opencl")
    for number in (getattr(stream, "device_index", None), getattr(stream, "device_id", None)):
        if number is not None:  # CuPy's default stream has -1, for the current device
            return cuda_device(number if number >= 0 else sys.modules["cupy"].cuda.runtime.getDevice())
    if hasattr(stream, "__cuda_stream__"):
        return cuda_device(getattr(getattr(stream, "device", None), "device_id", 0))
    raise ArgumentError(f'a {_checks.type_name(stream)} doesn\'t tell its device, so give one, such as "cuda:0"')


def _find_or_wrap(native: int, owner: object, device: Device, context: Context | None, ordinal: int) -> "_queue.Queue":
    if device.backend == "cuda" and native <= 2:
        native = 0  # the legacy stream, which is also ordered with each thread's default stream
    if queue := known.get(key(device, native)):
        return queue
    handle = _make(native, device, context, ordinal)
    if context is None and device.backend == "opencl":
        # On PoCL the queue's own wrapper of the context has one sub-device, and would refuse its siblings' queues.
        context = Context.borrow(_core.native_get(_natives.CONTEXT, _core.queue_context(handle), device._handle))
        handle = _make(native, device, context, ordinal)
    context = context or context_of(_core.queue_context(handle), device, True)
    device = device_of(_core.queue_device(handle)) if device.backend == "opencl" else device
    # OpenCL's handles are retained, and PyTorch never destroys a stream.
    if (
        native
        and device.backend != "opencl"
        and not isinstance(owner, int | None)
        and not hasattr(owner, "cuda_stream")
    ):
        _core.queue_keep(handle, owner)
    queue = object.__new__(_queue.Queue)
    queue._set_up(handle, device, context)
    queue._publish(native)
    return queue


def _make(native: int, device: Device, context: Context | None, ordinal: int) -> _core.Handle:
    within = context._handle if context else None
    return _core.native_make(_natives.QUEUE, native, None, device._handle, within, None, ordinal)


def is_capturing(queue: "_queue.Queue") -> bool:
    try:
        _core.event_query(_core.queue_record_event(queue._handle))
    except Error as error:
        return error.status == Status.UNSUPPORTED
    return False
