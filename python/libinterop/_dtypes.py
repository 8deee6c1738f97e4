"""Element types, by NumPy's names and DLPack's codes."""

import functools
from typing import Any, NamedTuple

import numpy as np

from ._errors import ArgumentError

_CODE_OF_KIND = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_KIND_OF_CODE = {code: kind for kind, code in _CODE_OF_KIND.items()}
_FLOAT8 = ("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
# DLPack's code and the size of the types that NumPy lacks.
_EXTRAS = {"bfloat16": (4, 2), "complex32": (5, 4)} | {f"float8_{end}": (7 + i, 1) for i, end in enumerate(_FLOAT8)}
_EXTRA_NAMES = {key: name for name, key in _EXTRAS.items()}


class Element(NamedTuple):
    name: str
    size: int
    code: int | None  # DLPack's
    bit: int  # as from dtype_bit in addresses.c
    dtype: np.dtype[Any]


def _make(name: str, code: int | None, dtype: np.dtype[Any]) -> Element:
    size = dtype.itemsize
    bit = 5 * code + size.bit_length() - 1 if code is not None and code <= 6 and size in (1, 2, 4, 8, 16) else 63
    return Element(name, size, code, bit, dtype)


@functools.lru_cache(maxsize=256)
def from_numpy(dtype: np.dtype[Any]) -> Element:
    if dtype.hasobject or not dtype.isnative or dtype.itemsize == 0 or dtype.subdtype:
        raise ArgumentError(f"a device can't use the dtype {dtype}; it needs plain bytes in the machine's byte order")
    name = dtype.names[0] if dtype.names and len(dtype.names) == 1 else dtype.name
    if name in _EXTRAS and _EXTRAS[name][1] == dtype.itemsize:
        return _make(name, _EXTRAS[name][0], dtype)
    return _make(str(dtype), None if dtype.char in "gG" else _CODE_OF_KIND.get(dtype.kind), dtype)


@functools.cache
def from_dlpack(code: int, bits: int, lanes: int) -> Element:
    size = bits // 8 if lanes == 1 and bits % 8 == 0 else 0
    if name := _EXTRA_NAMES.get((code, size)):
        return _make(name, code, np.dtype([(name, f"V{size}")]))
    if code not in _KIND_OF_CODE or size not in (1, 2, 4, 8, 16):
        raise ArgumentError(f"the dtype of DLPack's code {code}, with {lanes} x {bits} bits, isn't supported")
    return from_numpy(np.dtype(f"{_KIND_OF_CODE[code]}{size}"))


def parse(dtype: Any) -> Element:  # noqa: ANN401
    """Takes what numpy.dtype does, the names of _EXTRAS, and PyTorch's dtypes."""
    name = str(dtype).strip().lower().removeprefix("torch.")
    for spelling in (dtype, name) if dtype is not None else ():
        try:
            known = np.dtype(spelling)
        except (TypeError, ValueError):
            continue
        return from_numpy(known)
    if name not in _EXTRAS:
        raise ArgumentError(f"{dtype!r} isn't a dtype")
    code, size = _EXTRAS[name]
    return from_dlpack(code, 8 * size, 1)
