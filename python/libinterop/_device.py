"""Devices and contexts."""

import weakref
from typing import NoReturn

from . import _checks, _core, _natives


class Device:
    """A GPU or CPU, as one backend sees it. There is one object for each, with the properties below."""

    backend: str
    """"cuda", "opencl" or "level_zero"."""
    kind: str
    """"gpu", "cpu" or "other"."""
    selector: str
    """Such as "opencl:1". It selects this device, unless that is a sub-device."""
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
    def borrow(handle: object, backend: str) -> "Device":
        """Finds the device of a CUdevice, cl_device_id or ze_device_handle_t. An OpenCL sub-device is taken too."""
        any_device = Device(backend)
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
    """Where programs are built and queues are made. Get one from a Device or a Queue, or borrow it."""

    device: Device
    """Its first device."""
    _handle: _core.Handle
    _is_default: bool
    _sycl_number: int | None = None  # of its device, if the context is dpctl's

    def __init__(self) -> None:
        raise TypeError("use Device.context, Queue.context or Context.borrow")

    @staticmethod
    def borrow(handle: object, device: str | Device = "opencl") -> "Context":
        """Wraps a pyopencl.Context, or the handle of a context of the device's backend."""
        device = Device(device)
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


def devices() -> list[Device]:
    """Every device of every backend whose driver is installed."""
    return [device_of(handle) for handle in _core.device_list()]
