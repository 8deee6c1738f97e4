"""What a command does with an argument. A use is a plain pair, as that is the fastest thing to make."""

from typing import Any, TypeAlias

from . import _checks
from ._errors import ArgumentError

# The first four are the C library's. launch.c knows the next two.
READ, WRITE, DISCARD, ON_HOST, LOCAL, VALUE, STRIDED = 1, 2, 4, 8, 16, 32, 64
READ_WRITE = READ | WRITE

Use: TypeAlias = tuple[object, int]


def read(array: object, *, strided: bool = False) -> Use:
    """An array or Buffer that the command only reads.

    `strided` allows an array that isn't C-contiguous. A kernel then gets the address of its lowest element.
    """
    return (array, READ | STRIDED if strided else READ)


def write(array: object, *, discard: bool = False, strided: bool = False) -> Use:
    """An array or Buffer that the command only writes. Elements that it doesn't touch keep their values.

    `discard` promises that it writes all of them, which saves bringing the old contents to the device.
    """
    return (array, WRITE | (DISCARD if discard else 0) | (STRIDED if strided else 0))


def read_write(array: object, *, strided: bool = False) -> Use:
    """An array or Buffer that the command reads and writes, as it does a bare one."""
    return (array, READ_WRITE | STRIDED if strided else READ_WRITE)


def local(nbytes: int) -> Use:
    """Local memory for each group: an INTEROP_LOCAL_ARG, a `__local` parameter, or CUDA's `extern __shared__` array."""
    return (_checks.count("nbytes", nbytes), LOCAL)


def value(data: Any) -> Use:  # noqa: ANN401
    """Passes the bytes of `data` by value, such as a struct, a vector or a CUDA address. Only their size is checked."""
    try:
        return (bytes(memoryview(data)), VALUE)
    except (TypeError, ValueError):
        raise ArgumentError(
            f"value() takes bytes, a NumPy array or scalar, or a ctypes object, not {_checks.type_name(data)}"
        ) from None


def split(argument: object) -> tuple[Any, int]:
    """The object and how it is used, which is 0 if it is bare."""
    if type(argument) is tuple and len(argument) == 2 and type(argument[1]) is int:
        thing, how = argument
        is_access = how & ~STRIDED in (READ, WRITE, READ_WRITE, WRITE | DISCARD)
        if is_access or (how, type(thing)) in ((LOCAL, int), (VALUE, bytes)):
            return thing, how
    return argument, 0
