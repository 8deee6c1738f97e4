"""What a kernel's parameters take, from the names of their types."""

import functools
import re
import struct
from typing import NamedTuple

from . import _dtypes

ANY_DTYPE = 2**64 - 1
POINTER, LOCAL, OTHER_VALUE = "*", "l", "s"

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_DTYPES = {f"{name}_t": name for name in _INTEGERS} | {
    "char": "int8",
    "bool": "bool",
    "half": "float16",
    "__half": "float16",
    "__nv_bfloat16": "bfloat16",
    "float": "float32",
    "double": "float64",
    "cuComplex": "complex64",
    "cuFloatComplex": "complex64",
    "cuDoubleComplex": "complex128",
}
_LANE_DTYPES = {"float": "float32", "double": "float64", "half": "float16"} | dict(
    zip(("char", "short", "int", "long", "uchar", "ushort", "uint", "ulong"), _INTEGERS, strict=True)
)
_VECTOR = re.compile(rf"(?:interop_)?({'|'.join(_LANE_DTYPES)})(2|3|4|8|16)")
# Arrays that a pointer takes besides those of its own type. The dialect keeps halves in uint16_t.
_ALSO = {
    "char": ("uint8", "bool"),
    "uint8_t": ("bool",),
    "uint16_t": ("float16", "bfloat16"),
    "float2": ("complex64",),
    "double2": ("complex128",),
}


class Parameter(NamedTuple):
    type: str
    kind: str  # one of the three above, or a number's "f", "i" or "u"
    dtypes: tuple[str, ...] = ()  # of a number or of a pointer's elements; empty for any
    size: int = 0  # of a value, if known

    @property
    def is_const(self) -> bool:
        """Whether the kernel can't write the memory. That of a `const float**` holds pointers, which it can."""
        return self.type.startswith("const ") and not self.type.endswith("**")

    def takes(self, element: _dtypes.Element) -> bool:
        """A record of equal fields, as PyOpenCL's vectors are, counts as its fields."""
        names = {field[0].name for field in element.dtype.fields.values()} if element.dtype.fields else set()
        return not self.dtypes or element.name in self.dtypes or names == {self.dtypes[0]}

    def pack(self) -> bytes:
        """As `struct parameter` in launch.c, which leaves vectors and bools to Python."""
        names = list(self.dtypes)
        if self.kind in "iu":
            names = [f"{sign}int{8 * self.size}" for sign in ("", "u")]
        bits = sum({1 << _dtypes.parse(name).bit for name in names}) if names or self.size else ANY_DTYPE
        kind = self.kind
        if self.type == "bool":
            bits, kind = 0, OTHER_VALUE
        return struct.pack("QcB?5x", bits, kind.encode(), self.size, self.is_const)


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> Parameter:
    base = text.removeprefix("local ").removeprefix("const ").removesuffix("*")
    vector = _VECTOR.fullmatch(base)
    dtype = _LANE_DTYPES[vector[1]] if vector else _DTYPES.get(base)
    if text.startswith("local "):
        return Parameter(text, LOCAL)
    if text.endswith("*"):
        return Parameter(text, POINTER, (dtype, *_ALSO.get(base.removeprefix("interop_"), ())) if dtype else ())
    if not dtype:
        return Parameter(text, OTHER_VALUE)
    element = _dtypes.parse(dtype)
    if vector:
        return Parameter(text, OTHER_VALUE, (), 0 if vector[2] == "3" else element.size * int(vector[2]))
    kind = "u" if dtype == "bool" else element.dtype.kind
    return Parameter(text, kind if kind in "fiu" else OTHER_VALUE, (dtype,), element.size)
