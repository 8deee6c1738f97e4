"""Native handles, which are integers here."""

import ctypes
import operator
import re
from typing import Any

from ._checks import type_name
from ._errors import ArgumentError

# As `enum kind` in core.h.
DEVICE, CONTEXT, QUEUE, BUFFER, EVENT, PROGRAM, KERNEL = range(7)

# A driver crashes on a handle of the wrong kind, and a framework's class tells the kind by its name.
_BACKEND_OF_PACKAGE = {"pyopencl": "opencl", "cupy": "cuda", "torch": "cuda", "cuda": "cuda"}
_CLASS_NAMES = (
    "device",
    "context",
    "stream|queue",
    "memory|buffer|deviceptr|svm",
    "event",
    "program|module",
    "kernel|function",
)


def number_of(thing: Any, kind: int, backend: str) -> int:  # noqa: ANN401
    """The handle in an integer, a ctypes pointer, or an object of PyOpenCL, CuPy, PyTorch or cuda.bindings."""
    if its_backend := _BACKEND_OF_PACKAGE.get(type(thing).__module__.partition(".")[0]):
        names = " ".join(each.__name__.lower() for each in type(thing).__mro__)
        if its_backend != backend or not re.search(_CLASS_NAMES[kind], names):
            raise ArgumentError(f"this {type_name(thing)} is no {_CLASS_NAMES[kind].replace('|', ' or ')} of {backend}")
    if isinstance(thing, ctypes.c_void_p):
        return thing.value or 0
    for attribute in ("int_ptr", "svm_ptr", "cuda_stream", "cuda_event", "ptr"):
        if hasattr(thing, attribute):
            return operator.index(getattr(thing, attribute))
    if (hasattr(thing, "__index__") or hasattr(thing, "getPtr")) and 0 <= int(thing) < 2**64:
        return int(thing)
    raise ArgumentError(f"a native handle is an integer that isn't negative, and this {type_name(thing)} has none")
