"""Where an array's elements lie, and NumPy's view of such memory."""

import math
from typing import Any, NamedTuple

import numpy as np

from ._dtypes import Element


class Layout(NamedTuple):
    element: Element
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes; None if C-contiguous
    nbytes: int  # from the lowest element through the highest
    origin: int  # where among those the element is whose indices are all 0

    def on_host(self, lowest: int, is_writable: bool, owner: object = None) -> np.ndarray[Any, Any]:
        """An array of the memory from address `lowest`, which keeps `owner` alive."""
        memory = np.asarray(_Bytes(lowest, self.nbytes, is_writable, owner))
        return np.ndarray(self.shape, self.element.dtype, memory, self.origin, self.strides)


class _Bytes:
    def __init__(self, address: int, size: int, is_writable: bool, owner: object) -> None:
        self.owner = owner
        # NumPy takes no null pointer, even for no bytes.
        data = (address or 64, not is_writable)
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (size,), "data": data}


def make(element: Element, shape: tuple[int, ...], strides: tuple[int, ...] | None = None) -> Layout:
    nbytes = math.prod(shape) * element.size
    if strides is not None and nbytes:
        step = element.size
        for length, stride in zip(reversed(shape), reversed(strides), strict=True):
            if length != 1 and stride != step:
                reaches = [(n - 1) * each for n, each in zip(shape, strides, strict=True)]
                origin = -sum(reach for reach in reaches if reach < 0)
                return Layout(element, shape, strides, sum(map(abs, reaches)) + element.size, origin)
            step *= length
    return Layout(element, shape, None, nbytes, 0)
