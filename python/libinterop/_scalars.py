"""Turns a kernel's value arguments into bytes of the parameter's type."""

import ctypes
import math
import struct
from typing import Any

import numpy as np

from . import _checks, _dtypes
from ._errors import ArgumentError
from ._parameters import OTHER_VALUE, Parameter

_CTYPES_NUMBER: type = ctypes.c_int.__mro__[1]


def is_value(thing: object) -> bool:
    return isinstance(thing, int | float | complex | np.generic | ctypes.Structure | ctypes.Union | _CTYPES_NUMBER)


def convert(name: str, thing: Any, parameter: Parameter | None) -> bytes:  # noqa: ANN401
    if isinstance(thing, _CTYPES_NUMBER) and not isinstance(thing, ctypes.c_void_p):
        thing = np.asarray(thing)  # type: ignore[call-overload, unused-ignore]
    if isinstance(thing, np.ndarray) and thing.ndim == 0:
        thing = thing[()]
    if isinstance(thing, int | float | complex) and not isinstance(thing, np.generic):
        return _convert_number(name, thing, parameter)
    if isinstance(thing, np.generic) and parameter and parameter.dtypes:
        return _check_numpy_scalar(name, thing, parameter)
    is_opaque = parameter is None or (parameter.kind == OTHER_VALUE and not parameter.dtypes)
    if not is_opaque or not (is_value(thing) or isinstance(thing, bytes | bytearray)):
        raise ArgumentError(f"{name} must be a value of that type, not {_checks.type_name(thing)}")
    return check_size(name, thing.tobytes() if isinstance(thing, np.generic) else bytes(thing), parameter)


def check_size(name: str, data: bytes, parameter: Parameter | None) -> bytes:
    if parameter and parameter.size and len(data) != parameter.size:
        raise ArgumentError(f"{name} must have {parameter.size} bytes, not {len(data)}")
    return data


def _convert_number(name: str, number: complex, parameter: Parameter | None) -> bytes:
    if parameter is None or not parameter.dtypes:
        raise ArgumentError(
            f"{name} is a Python {_checks.type_name(number)}, and the kernel doesn't tell which type it must become; "
            "pass a NumPy scalar, such as numpy.float32(2) or numpy.int32(2)"
        )
    try:
        return pack(number, _dtypes.parse(parameter.dtypes[0]))
    except ArgumentError as error:
        raise ArgumentError(f"{name}: {error}") from None


def pack(number: complex, element: _dtypes.Element) -> bytes:
    """Rounds to a float, but loses nothing else."""
    kind = element.dtype.kind
    try:
        if element.name == "bfloat16" and not isinstance(number, complex):
            return _round_to_bfloat16(number)
        if kind == "c" and element.code is not None:
            return struct.pack("<ff" if element.size == 8 else "<dd", number.real, number.imag)
        if kind == "f" and element.code is not None and not isinstance(number, complex):
            return struct.pack(f"<{element.dtype.char}", number)
        if kind in "iub" and isinstance(number, int) and (kind != "b" or number in (0, 1)):
            return number.to_bytes(element.size, "little", signed=kind == "i")
    except (OverflowError, struct.error):
        pass
    if kind not in "iubfc" and element.name != "bfloat16":
        raise ArgumentError(f"a number can't be turned into {element.name}; give the bytes of one element")
    shown = number if not isinstance(number, int) or math.log2(abs(number) + 1) < 200 else "the integer"
    raise ArgumentError(f"{shown} isn't a value of {element.name}")


def _round_to_bfloat16(number: float) -> bytes:
    """It is the upper half of a float32, with 8 significant bits and none below 2 ** -133."""
    if math.isfinite(number):
        step = 2.0 ** max(math.frexp(number)[1] - 8, -133)
        number = math.copysign(round(number / step) * step, number)
    return struct.pack("<f", number)[2:]


def _check_numpy_scalar(name: str, scalar: np.generic, parameter: Parameter) -> bytes:
    """An integer may have the other signedness, if its value is the same in both."""
    data = scalar.tobytes()
    is_like_integer = scalar.dtype.kind in "iu" and parameter.kind in "iu" and len(data) == parameter.size
    if scalar.dtype.name != parameter.dtypes[0] and not (is_like_integer and data[-1] < 128):
        raise ArgumentError(f"{name} must be a Python number or a NumPy {parameter.dtypes[0]}, not {scalar.dtype.name}")
    return data
