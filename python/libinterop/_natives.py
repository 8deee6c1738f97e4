"""Native handles, which are integers here."""

import ctypes
import operator
from typing import Any

from ._checks import type_name
from ._errors import ArgumentError

# As `enum kind` in core.h.
DEVICE, CONTEXT, QUEUE, BUFFER, EVENT, PROGRAM, KERNEL = range(7)


def number_of(thing: Any) -> int:  # noqa: ANN401
    """The handle in an integer, a ctypes pointer, or an object of PyOpenCL, CuPy, PyTorch or cuda.bindings."""
    if isinstance(thing, ctypes.c_void_p):
        return thing.value or 0
    for attribute in ("int_ptr", "cuda_stream", "cuda_event", "ptr"):
        if hasattr(thing, attribute):
            return operator.index(getattr(thing, attribute))
    if (hasattr(thing, "__index__") or hasattr(thing, "getPtr")) and 0 <= int(thing) < 2**64:
        return int(thing)
    raise ArgumentError(f"a native handle is an integer that isn't negative, and this {type_name(thing)} has none")
