"""The OpenCL queue behind a dpctl.SyclQueue. dpnp's memory is known only in that queue's context."""

import ctypes
import functools
import sys
from typing import Any

from . import _queue
from ._errors import ArgumentError

# sycl::queue::getNative(int &), which sycl::get_native compiles to. dpctl has no call for it.
_GET_NATIVE = "_ZNK4sycl3_V15queue9getNativeERi"


def is_queue(thing: object) -> bool:
    dpctl = sys.modules.get("dpctl")
    return dpctl is not None and isinstance(thing, dpctl.SyclQueue)


def is_on_opencl(sycl_queue: Any) -> bool:  # noqa: ANN401
    return bool(sycl_queue.backend.name == "opencl")


@functools.cache
def _find_functions() -> tuple[Any, Any]:
    """dpctl's module leads to the SYCL runtime that it uses."""
    try:
        runtime = ctypes.CDLL(sys.modules["dpctl._sycl_queue"].__file__)
        get = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p)((_GET_NATIVE, runtime))
    except AttributeError as error:
        raise ArgumentError(f"this version of the SYCL runtime doesn't give its native queue: {error}") from None
    return get, ctypes.CDLL("libOpenCL.so.1").clReleaseCommandQueue


def borrow(sycl_queue: Any) -> "_queue.Queue":  # noqa: ANN401
    if not is_on_opencl(sycl_queue):
        raise ArgumentError("only SYCL's OpenCL queues can be borrowed; make the array with device='opencl'")
    get, release = _find_functions()
    native = get(sycl_queue.addressof_ref(), ctypes.byref(ctypes.c_int32()))
    try:
        queue = _queue.Queue.borrow(native, "opencl")
    finally:
        release(ctypes.c_void_p(native))  # SYCL retains the handles that it gives
    queue.context._sycl_number = sycl_queue.sycl_device.get_unpartitioned_parent_device().get_device_id()
    return queue
