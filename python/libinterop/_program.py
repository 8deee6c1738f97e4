"""Programs and kernels."""

import itertools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _checks, _core, _natives, _parameters
from ._device import Context, Device, borrow_object, locate, locate_handle
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._queue import Queue

_FORMATS = {"portable": 1, "opencl_c": 2, "cuda_c": 3, "spirv": 4, "native": 5}


def _join(options: str | Sequence[str | os.PathLike[str]]) -> str:
    if isinstance(options, str) or not isinstance(options, Sequence):
        return _checks.text("options", options)
    words = [_checks.text("an option", os.fspath(each) if isinstance(each, os.PathLike) else each) for each in options]
    if any('"' in word for word in words):
        raise ArgumentError("an option can't contain a double quote; define a string in the source instead")
    return " ".join(f'"{word}"' if len(word.split()) != 1 else word for word in words)


class Program(_checks.Unpicklable):
    """Code that has been built for a context. Builds are cached on disk."""

    def __init__(
        self,
        where: "Queue | Context | Device | str",
        source: str | bytes,
        *,
        format: str = "portable",
        options: str | Sequence[str | os.PathLike[str]] = "",
    ) -> None:
        """Builds `source`, whose format is "portable", "cuda_c", "opencl_c", "spirv" or "native".

        `options` go to the compiler: -D, -I, -ffp-contract=fast and -ffast-math work on every backend.
        """
        if not isinstance(source, str | bytes | bytearray | memoryview):
            raise ArgumentError(f"source must be str or bytes, not {_checks.type_name(source)}")
        self._device, context = locate(where)
        self._context = context or self._device.context
        code = source if isinstance(source, str) else bytes(source)
        number = _checks.choice("format", format, _FORMATS)
        self._handle = _core.program_create(self._context._handle, number, code, _join(options))

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | str | None" = None) -> "Program":
        """Wraps a built pyopencl.Program, or a CUmodule, cl_program or ze_module_handle_t of `where`."""
        program = object.__new__(Program)
        program._handle, program._device, program._context = borrow_object(
            _natives.PROGRAM, handle, *locate_handle(handle, where)
        )
        return program

    def kernel(self, name: str) -> "Kernel":
        """Looks a kernel up. In CUDA C, the name may be as in C++: "ns::scale<float>"."""
        return _kernel_of(_core.kernel_create(self._handle, _checks.text("name", name)), self._device, self)

    def binary(self) -> bytes:
        """The built code, which format="native" loads on a device of the same model."""
        return _core.program_binary(self._handle, self._device._handle)

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return _core.program_log(self._handle)

    @property
    def native(self) -> int:
        """The CUmodule, cl_program or ze_module_handle_t. It lives as long as this object."""
        return _core.native_get(_natives.PROGRAM, self._handle, self._device._handle)


class Kernel(_checks.Unpicklable):
    """A program's entry point, from Program.kernel. It holds no arguments, so threads can share it.

    Attributes:
        name: Its name in the program.
        max_group_size: The most work-items in one of its groups.
        parameter_types: Such as ("float", "const float*"). Empty if the source doesn't tell them, as for a binary.
    """

    name: str
    max_group_size: int
    parameter_types: tuple[str, ...]

    _handle: _core.Handle
    _device: Device
    _program: Program | None
    _parameters: tuple[_parameters.Parameter, ...]
    _packed_parameters: bytes

    def __init__(self) -> None:
        raise TypeError("use Program.kernel or Kernel.borrow")

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | Program | str | None" = None) -> "Kernel":
        """Wraps a pyopencl.Kernel, or a CUfunction, CUkernel or cl_kernel of `where`.

        `where` may also be the kernel's Program, and for a ze_kernel_handle_t it must be.
        """
        program = where if isinstance(where, Program) else None
        device, context = (program._device, program._context) if program else locate_handle(handle, where)
        if device.backend == "level_zero" and not program:
            raise ArgumentError(f"on Level Zero, where must be the kernel's Program, not {_checks.type_name(where)}")
        made, device, _ = borrow_object(_natives.KERNEL, handle, device, context, program._handle if program else None)
        return _kernel_of(made, device, program)

    @property
    def native(self) -> int:
        """The CUfunction, cl_kernel or ze_kernel_handle_t. It lives as long as this object."""
        return _core.native_get(_natives.KERNEL, self._handle, self._device._handle)

    def __repr__(self) -> str:
        return f"<libinterop.Kernel {self.name}({', '.join(self.parameter_types)})>"


def _kernel_of(handle: _core.Handle, device: Device, program: Program | None) -> Kernel:
    kernel = object.__new__(Kernel)
    kernel._handle, kernel._device, kernel._program = handle, device, program
    kernel.name, kernel.max_group_size = _core.kernel_info(handle)
    types = (_core.kernel_parameter_type(handle, index) or "" for index in itertools.count())
    kernel.parameter_types = tuple(itertools.takewhile(bool, types))
    kernel._parameters = tuple(map(_parameters.parse, kernel.parameter_types))
    kernel._packed_parameters = b"".join(parameter.pack() for parameter in kernel._parameters)
    return kernel
