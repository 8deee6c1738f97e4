"""Devices and contexts."""

import functools
import sys
import weakref
from typing import TYPE_CHECKING, Any, NoReturn

from . import _checks, _core, _natives
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._queue import Queue


class Device:
    """A GPU or CPU, as one backend sees it. There is one object for each.

    Attributes:
        backend: "cuda", "opencl" or "level_zero".
        kind: "gpu", "cpu" or "other".
        selector: Such as "opencl:1". It selects this device, unless that is a sub-device.
        index: Its number among the backend's devices.
        name: The driver's name for it.
        vendor: Who made it, in the driver's words.
        driver_version: OpenCL's text, the newest CUDA that the driver supports, or Level Zero's number.
        pci_address: Such as "0000:3b:00.0". Empty if the driver doesn't tell.
        compute_units: Multiprocessors, execution units or cores.
        memory_size: Bytes of device memory.
        max_buffer_size: Bytes in the largest Buffer.
        local_memory_size: Bytes of local memory that one group can have.
        max_group_size: Work-items in the largest group.
        view_alignment: Overlapping arguments of a kernel that writes one must start a multiple of so many bytes apart.
        subgroup_size: The most that interop_subgroup_size() gives in a portable kernel.
        has_fp64: Whether kernels can use `double`.
        has_fp16: Whether it has half-precision arithmetic.
        shares_host_memory: Whether its memory is the host's, as that of a CPU or an integrated GPU is.
    """

    backend: str
    kind: str
    selector: str
    index: int
    name: str
    vendor: str
    driver_version: str
    pci_address: str
    compute_units: int
    memory_size: int
    max_buffer_size: int
    local_memory_size: int
    max_group_size: int
    view_alignment: int
    subgroup_size: int
    has_fp64: bool
    has_fp16: bool
    shares_host_memory: bool

    _handle: _core.Handle
    _dlpack: tuple[int, int]
    _index_in_platform: int
    _opencl_context: "Context"

    def __new__(cls, selector: "str | Device | None" = None, *, rank: int | None = None) -> "Device":
        """Selects a device, as by "cuda", "opencl:cpu" or "cuda:1". None takes $INTEROP_DEVICE, or else the best.

        With `rank`, the processes of a node are spread over the devices that match.
        """
        if isinstance(selector, Device):
            return selector
        text = None if selector is None else _checks.text("the device's selector", selector)
        return device_of(_core.device_select(text, None if rank is None else _checks.count("rank", rank)))

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | str | None" = None) -> "Device":
        """Finds the device of a pyopencl.Device, or of a CUdevice, cl_device_id or ze_device_handle_t.

        `where` tells only the backend. An OpenCL sub-device is taken too.
        """
        any_device = locate_handle(handle, where)[0]
        native = _natives.number_of(handle, _natives.DEVICE, any_device.backend)
        return device_of(_core.native_make(_natives.DEVICE, native, None, any_device._handle))

    @property
    def native(self) -> int:
        """The CUdevice, cl_device_id or ze_device_handle_t."""
        return _core.native_get(_natives.DEVICE, self._handle, self._handle)

    @property
    def context(self) -> "Context":
        """The default context, which on CUDA is the primary one."""
        context = context_of(_core.device_context(self._handle), self, True)
        if self.backend == "opencl":
            self._opencl_context = context  # kept, so that borrowing its handle finds it
        return context

    def __reduce__(self) -> NoReturn:
        # Another process may not have the device, and an exception while unpickling makes a pool hang.
        raise TypeError("a Device can't be sent to another process; send its selector")

    def __deepcopy__(self, memo: object) -> "Device":
        return self

    def __repr__(self) -> str:
        return f"<libinterop.Device {self.selector}, {self.name}>"


class Context(_checks.Unpicklable):
    """Where programs are built and queues are made. Get one from a Device or a Queue, or borrow it.

    Attributes:
        device: Its first Device.
    """

    device: Device
    _handle: _core.Handle
    _is_default: bool
    _sycl_number: int | None = None  # of its device, if the context is dpctl's

    def __init__(self) -> None:
        raise TypeError("use Device.context, Queue.context or Context.borrow")

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | str | None" = None) -> "Context":
        """Wraps a pyopencl.Context, or a CUcontext, cl_context or ze_context_handle_t.

        `where` tells the backend, and on Level Zero the device.
        """
        device = locate_handle(handle, where)[0]
        native = _natives.number_of(handle, _natives.CONTEXT, device.backend)
        if known := _opencl_contexts.get(native):
            return known
        made = _core.native_make(_natives.CONTEXT, native, handle, device._handle)
        return context_of(made, device_of(_core.context_first_device(made)), False)

    @property
    def native(self) -> int:
        """The CUcontext, cl_context or ze_context_handle_t."""
        return _core.native_get(_natives.CONTEXT, self._handle, self.device._handle)

    def __repr__(self) -> str:
        return f"<libinterop.Context of {self.device.selector}>"


_devices: dict[str, Device] = {}
# A program serves only the queues of its own wrapper of a context, so each cl_context has one.
_opencl_contexts: weakref.WeakValueDictionary[int, Context] = weakref.WeakValueDictionary()


def device_of(handle: _core.Handle) -> Device:
    device = object.__new__(Device)
    vars(device).update(_core.device_info(handle), _handle=handle)
    return _devices.setdefault(device.selector, device)


def context_of(handle: _core.Handle, device: Device, is_default: bool) -> Context:
    context = object.__new__(Context)
    context._handle, context.device, context._is_default = handle, device, is_default
    return _opencl_contexts.setdefault(context.native, context) if device.backend == "opencl" else context


def locate(where: object) -> tuple[Device, Context | None]:
    """The device that a `where` argument names, and the context if it names that too."""
    if isinstance(where, str | Device):
        return Device(where), None
    context = getattr(where, "context", where)
    if not isinstance(context, Context):
        given = _checks.type_name(where) + _checks.borrow_hint(where)
        raise ArgumentError(f"where must be a Queue, a Context, a Device or a selector, not {given}")
    return getattr(where, "device", context.device), context


def locate_handle(handle: Any, where: object) -> tuple[Device, Context | None]:  # noqa: ANN401
    """As locate, but with no `where` it asks the framework's object."""
    if where is not None:
        return locate(where)
    if hasattr(handle, "int_ptr"):
        return Device("opencl"), None
    for number in (getattr(handle, "device_index", None), getattr(handle, "device_id", None)):
        if number is not None:  # CuPy's default stream has -1, for the current device
            return cuda_device(number if number >= 0 else sys.modules["cupy"].cuda.runtime.getDevice()), None
    if hasattr(handle, "__cuda_stream__"):
        return cuda_device(getattr(getattr(handle, "device", None), "device_id", 0)), None
    raise ArgumentError(
        f'this {_checks.type_name(handle)} doesn\'t tell its device, so give `where`: a Queue, or such as "cuda:0"'
    )


@functools.cache
def cuda_device(number: int) -> Device:
    return Device(f"cuda:{number}")


def context_of_handle(kind: int, native: int, device: Device) -> Context:
    """Where a handle belongs if no context is named: on OpenCL in its own, and elsewhere in the default one."""
    if device.backend != "opencl":
        return device.context
    own = _core.object_context(kind, _core.native_make(kind, native, None, device._handle))
    return Context.borrow(_core.native_get(_natives.CONTEXT, own, device._handle), device)


def borrow_object(
    kind: int, handle: object, device: Device, context: Context | None, program: _core.Handle | None = None
) -> tuple[_core.Handle, Device, Context]:
    """Wraps an event, a program or a kernel, which then keeps `handle` alive."""
    native = _natives.number_of(handle, kind, device.backend)
    if context is None:
        context = context_of_handle(kind, native, device)
        device = context.device
    return _core.native_make(kind, native, handle, device._handle, context._handle, program), device, context


def devices() -> list[Device]:
    """Every device of every backend whose driver is installed."""
    return [device_of(handle) for handle in _core.device_list()]
