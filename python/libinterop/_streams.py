"""The Queue of each native queue that other code knows, so that one stream has one order and one error."""

import functools
import sys
import weakref
from typing import Any

from . import _core, _natives, _queue, _sycl
from ._device import Context, Device, context_of_handle, cuda_device, device_of, locate_handle
from ._errors import Error, Status

# By the device's selector, which is "opencl" for all of that backend, and the handle.
known: "weakref.WeakValueDictionary[tuple[str, int], _queue.Queue]" = weakref.WeakValueDictionary()


def key(device: Device, native: int) -> tuple[str, int]:
    return "opencl" if device.backend == "opencl" else device.selector, native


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


def borrow(stream: Any, where: object, ordinal: int) -> "_queue.Queue":  # noqa: ANN401
    if _sycl.is_queue(stream):
        return _sycl.borrow(stream)
    device, context = locate_handle(stream, where)
    protocol = getattr(stream, "__cuda_stream__", None) if device.backend == "cuda" else None
    handle = (protocol() if callable(protocol) else protocol)[1] if protocol else stream
    return _find_or_wrap(_natives.number_of(handle, _natives.QUEUE, device.backend), stream, device, context, ordinal)


def _find_or_wrap(native: int, owner: object, device: Device, context: Context | None, ordinal: int) -> "_queue.Queue":
    if device.backend == "cuda" and native <= 2:
        native = 0  # the legacy stream, which is also ordered with each thread's default stream
    queue = known.get(key(device, native))
    if queue is None:
        queue = _wrap(native, device, context, ordinal)
    elif context and context is not queue.context:
        # For the library's check that the handle belongs there.
        _core.native_make(_natives.QUEUE, native, None, device._handle, context._handle, None, ordinal)
    # OpenCL's handles are retained, and PyTorch never destroys a stream.
    is_kept = device.backend == "opencl" or hasattr(owner, "cuda_stream") or isinstance(owner, int | None)
    if native and not is_kept and not queue._has_owner:
        _core.queue_keep(queue._handle, owner)
        queue._has_owner = True
    return queue


def _wrap(native: int, device: Device, context: Context | None, ordinal: int) -> "_queue.Queue":
    # On PoCL the queue's own wrapper of the context has one sub-device, and would refuse its siblings' queues.
    context = context or context_of_handle(_natives.QUEUE, native, device)
    handle = _core.native_make(_natives.QUEUE, native, None, device._handle, context._handle, None, ordinal)
    device = device_of(_core.queue_device(handle)) if device.backend == "opencl" else device
    queue = object.__new__(_queue.Queue)
    queue._set_up(handle, device, context)
    queue._has_owner = False
    queue._publish(native)
    return queue


def is_capturing(queue: "_queue.Queue") -> bool:
    try:
        _core.event_query(_core.queue_record_event(queue._handle))
    except Error as error:
        return error.status == Status.UNSUPPORTED
    return False
