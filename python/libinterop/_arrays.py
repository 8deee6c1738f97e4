"""Asks an array of any framework where its memory is, and on which queue the framework works."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _checks, _core, _dtypes, _layout, _queue, _streams, _sycl
from ._device import device_of
from ._errors import ArgumentError, Error

# DLPack's device types.
CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED, ONE_API = 1, 2, 3, 4, 13, 14
HOST = (CPU, 0)

# The types of array that launch.c takes by itself, each with the means for addresses.c to find one's address.
finders: dict[type, object] = {}


@dataclass(slots=True)
class Array:
    owner: Any  # keeps the memory alive
    layout: _layout.Layout
    place: tuple[int, int]  # DLPack's device
    memory: int  # the cl_mem, or 0 for an array that has an address
    start: int  # of the lowest element: the offset in `memory`, or the address
    is_read_only: bool
    queue: "_queue.Queue | None" = None  # has the framework's work so far; None for host memory
    has_later_work: bool = False  # that queue also gets the framework's later work, so the host needn't wait
    is_freed_in_order: bool = False  # the framework reuses the memory only for later work on that queue

    @property
    def end(self) -> int:
        return self.start + self.layout.nbytes

    @property
    def is_pointer(self) -> bool:
        """Whether it has an address on OpenCL too, and no cl_mem."""
        return self.place[0] == ONE_API and self.queue is not None and self.queue.backend == "opencl"


def describe(thing: Any, near: "_queue.Queue | None") -> Array:  # noqa: ANN401
    """`near` is the queue that will use the array, for protocols that don't name a device or a context."""
    try:
        if isinstance(thing, np.ndarray):
            return _from_numpy(thing)
        package = type(thing).__module__.partition(".")[0]
        if hasattr(thing, "base_data") and hasattr(thing, "events"):
            return _from_pyopencl(thing)
        if package in ("jax", "jaxlib"):
            array = _from_dlpack(thing, near)
            array.is_read_only = True
            return array
        if hasattr(thing, "is_conj") and (thing.is_conj() or thing.is_neg()):
            raise ArgumentError("its memory has other values, until you call resolve_conj() and resolve_neg()")
        return _from_exchange(thing) or _from_other_protocols(thing, near)
    except Error:
        raise
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"the {_checks.type_name(thing)} can't be shared: {error}") from error


def _from_other_protocols(thing: Any, near: "_queue.Queue | None") -> Array:  # noqa: ANN401
    torch = sys.modules.get("torch")
    if torch and isinstance(thing, torch.Tensor):  # from before the table of functions
        stream = torch.cuda.current_stream(thing.device).cuda_stream if thing.is_cuda else 0
        return _from_capsule(thing.detach().__dlpack__(stream=-1 if thing.is_cuda else None), stream)
    interface = getattr(thing, "__cuda_array_interface__", None)
    has_dlpack = hasattr(thing, "__dlpack__")
    if interface and (interface.get("stream") is not None or not has_dlpack):
        return _from_cuda_interface(thing, interface, near)
    if has_dlpack:
        return _from_dlpack(thing, near)
    try:
        view = memoryview(thing)
    except TypeError:
        remedy = (
            "Buffer.borrow gives it a shape and a dtype" if hasattr(thing, "int_ptr") else "numpy.asarray makes one"
        )
        raise ArgumentError(f"this {_checks.type_name(thing)} isn't an array; {remedy}") from None
    return _from_numpy(np.asarray(view))


def _from_numpy(array: np.ndarray[Any, Any]) -> Array:
    layout = _layout.make(_dtypes.from_numpy(array.dtype), array.shape, array.strides)
    address, is_read_only = array.__array_interface__["data"]
    return Array(array, layout, HOST, 0, address - layout.origin, is_read_only)


def _from_capsule(capsule: object, stream: int | None) -> Array:
    """`stream` is the framework's current one, if that is known."""
    data, offset, place, dtype, shape, strides, is_read_only = _core.tensor_describe(capsule)
    element = _dtypes.from_dlpack(*dtype)
    layout = _layout.make(element, shape, strides and tuple(stride * element.size for stride in strides))
    memory, start = (data, offset) if place[0] == OPENCL else (0, data + offset)
    place = HOST if place[0] in (CPU, CUDA_HOST) else place
    array = Array(capsule, layout, place, memory, start - layout.origin, is_read_only)
    if stream is not None and place[0] in (CUDA, CUDA_MANAGED):
        array.queue = _streams.cuda_queue(place[1], stream)
        array.has_later_work = array.is_freed_in_order = True
    return array


def _from_exchange(thing: object) -> Array | None:
    table = getattr(type(thing), "__dlpack_c_exchange_api__", None)
    found = _core.tensor_exchange(table, thing)
    array = found and _from_capsule(*found)
    if array is None or (array.place != HOST and array.queue is None):
        return None
    finders[type(thing)] = table
    return array


def _from_cuda_interface(thing: Any, interface: dict[str, Any], near: "_queue.Queue | None") -> Array:  # noqa: ANN401
    if interface.get("mask") is not None:
        raise ArgumentError("it has a mask")
    element = _dtypes.from_numpy(np.dtype(interface["typestr"]))
    if element.code is None and hasattr(thing, "dtype"):  # which can say bfloat16, or name a struct's fields
        element = _dtypes.parse(thing.dtype)
    strides = interface.get("strides")
    layout = _layout.make(element, tuple(interface["shape"]), strides and tuple(strides))
    if hasattr(thing, "__dlpack_device__"):
        number = thing.__dlpack_device__()[1]
    else:
        number = near.device.index if near and near.backend == "cuda" else 0
    (address, is_read_only), stream = interface["data"], interface.get("stream")
    queue = _streams.cuda_queue(number, stream or 0)
    cupy = sys.modules.get("cupy")
    is_cupy = cupy is not None and isinstance(thing, cupy.ndarray)
    if is_cupy:
        finders[type(thing)] = _find_cupy_address
    start = (address or 0) - layout.origin
    return Array(thing, layout, (CUDA, number), 0, start, is_read_only, queue, stream is not None, is_cupy)


def _find_cupy_address(array: Any) -> tuple[int, int, int, int, int] | None:  # noqa: ANN401
    if not array.flags.c_contiguous or not array.size:
        return None
    data = array.data
    stream = sys.modules["cupy"].cuda.get_current_stream(data.device_id).ptr
    return data.ptr, array.nbytes, _dtypes.from_numpy(array.dtype).bit, data.device_id, stream


def _from_dlpack(thing: Any, near: "_queue.Queue | None") -> Array:  # noqa: ANN401
    """The producer orders a stream of ours after its work, but doesn't tell which stream is its own."""
    kind, number = map(int, thing.__dlpack_device__())
    queue = stream = None
    if kind in (CUDA, CUDA_MANAGED):
        queue = _streams.import_queue(number)
        stream = queue.native
    elif kind == ONE_API and (opencl_queue := _find_opencl_queue(thing, near)):
        queue = opencl_queue
    elif kind not in (CPU, CUDA_HOST):
        is_near = near is not None and near.device._dlpack == (kind, number)
        queue = near if is_near else _queue.Queue(device_of(_core.device_from_dlpack(kind, number)))
    try:
        capsule = thing.__dlpack__(stream=stream, max_version=(1, 1))
    except TypeError:  # from before DLPack 1.0
        capsule = thing.__dlpack__(stream=stream)
    array = _from_capsule(capsule, None)
    array.queue = queue
    return array


def _find_opencl_queue(thing: object, near: "_queue.Queue | None") -> "_queue.Queue | None":
    """For an array of oneAPI, which may be Level Zero's instead. Its device's number is SYCL's, and doesn't tell."""
    its_queue: Any = getattr(thing, "sycl_queue", None)
    if not _sycl.is_queue(its_queue):
        return near if near and near.backend == "opencl" else None
    its_queue.wait()  # SYCL holds some commands back from the native queue
    return _sycl.borrow(its_queue) if _sycl.is_on_opencl(its_queue) else None


def _from_pyopencl(thing: Any) -> Array:  # noqa: ANN401
    opencl = sys.modules["pyopencl"]
    memory = thing.base_data
    native_queue = thing.queue or opencl.CommandQueue(thing.context)
    if thing.events:
        opencl.enqueue_barrier(native_queue, wait_for=thing.events)
    queue = _queue.Queue.borrow(native_queue)
    layout = _layout.make(_dtypes.from_numpy(thing.dtype), thing.shape, thing.strides)
    if hasattr(memory, "svm_ptr"):
        return Array(thing, layout, (ONE_API, 0), 0, memory.svm_ptr + thing.offset - layout.origin, False, queue, True)
    is_read_only = memory is not None and bool(memory.flags & opencl.mem_flags.READ_ONLY)
    handle = 0 if memory is None else memory.int_ptr
    return Array(thing, layout, queue.device._dlpack, handle, thing.offset - layout.origin, is_read_only, queue, True)


def announce_work(array: Array) -> None:
    """Tells a PyOpenCL array of the work on its queue so far, which its users on other queues then wait for."""
    if array.queue and array.queue.backend == "opencl" and hasattr(array.owner, "add_event"):
        event = array.queue.record_event()
        array.owner.add_event(sys.modules["pyopencl"].Event.from_int_ptr(event.native, retain=True))
