"""Buffers."""

import math
import operator
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

import numpy as np

from . import _arrays, _blocking, _checks, _core, _dtypes, _export, _layout, _loans, _natives, _on_host, _queue, _weak
from ._errors import ArgumentError, Error, Status
from ._layout import Layout
from ._uses import READ, READ_WRITE, WRITE

if TYPE_CHECKING:
    from ._queue import Queue

_MEMORY_FLAGS = {"device": 0, "pinned": 1, "managed": 2, "shareable": 4, "pointer": 8}
_ACCESSES = {"r": READ, "w": WRITE, "rw": READ_WRITE}


class Buffer(_checks.Unpicklable):
    """An array that any queue of any backend can use. Commands on it are ordered, and its contents follow them."""

    _handle: _core.Handle | None  # None once it is closed
    _dtype_bit: int
    _layout: Layout
    _queue: "Queue | None"  # where it was made; None for host memory
    _is_pinned = False
    _is_pointer = False  # it has an address on OpenCL too
    _loan: _loans.Loan | None = None
    _part_of: "Buffer | None" = None
    _parts: "_weak.Set[Buffer] | None" = None
    _when_dropped: "weakref.finalize[Any, Buffer] | None" = None
    _name: str | None = None

    def __init__(
        self,
        queue: "Queue",
        shape: _checks.Counts,
        dtype: object = "float32",
        *,
        memory: str = "device",
        name: str | None = None,
    ) -> None:
        """Allocates memory with undefined contents.

        `memory` is "device", "pinned", "managed", "shareable" or "pointer". The last has an address on OpenCL, in SVM
        or USM, and is "device" elsewhere.
        """
        _checks.instance("queue", queue, _queue.Queue)
        layout = _make_layout(shape, dtype)
        flags = _checks.choice("memory", memory, _MEMORY_FLAGS)
        self._set_up(_core.buffer_create(queue._handle, layout.nbytes, flags), layout, queue)
        self._is_pinned = flags == _MEMORY_FLAGS["pinned"]
        self._is_pointer = flags == _MEMORY_FLAGS["pointer"]
        if name is not None:
            self.name = name

    def _set_up(self, handle: _core.Handle, layout: Layout, queue: "Queue | None") -> None:
        self._handle, self._dtype_bit, self._layout, self._queue = handle, layout.element.bit, layout, queue

    @staticmethod
    def wrap(array: object, *, strided: bool = False) -> "Buffer":
        """Borrows an array of any framework, with no copy. Commands on the Buffer don't wait.

        Leave the array alone until the Buffer is closed, as by a `with` block. Then it has the result.
        """
        if isinstance(array, Buffer):
            raise ArgumentError("that is a Buffer already")
        described = _arrays.describe(array, None)
        if described.layout.strides is not None and not strided:
            raise ArgumentError("the array isn't C-contiguous; wrap a contiguous copy, or say strided=True")
        return _wrap(described)

    @staticmethod
    def borrow(
        handle: object,
        where: "Queue",
        shape: _checks.Counts,
        dtype: object = "float32",
        *,
        readonly: bool = False,
        pointer: bool = False,
    ) -> "Buffer":
        """Like wrap, for a device address, a cl_mem, or PyOpenCL's Buffer or SVM, whose owner works on `where`.

        `where` must be a Queue, since the Buffer is ordered with the owner's work on that.
        On OpenCL an integer is a cl_mem, unless `pointer` says that it is an address in SVM or USM.
        """
        if not isinstance(queue := where, _queue.Queue):
            raise ArgumentError(
                f"where must be the Queue that the memory's owner works on, not {_checks.type_name(where)}"
                + _checks.borrow_hint(where)
            )
        if hasattr(handle, "shape") and hasattr(handle, "dtype"):
            raise ArgumentError(f"this {_checks.type_name(handle)} is an array, and no handle; use Buffer.wrap")
        if pointer and hasattr(handle, "int_ptr") and not hasattr(handle, "svm_ptr"):
            raise ArgumentError(f"pointer=True is for an address, and this {_checks.type_name(handle)} is a cl_mem")
        place = queue.device._dlpack
        native, layout = _natives.number_of(handle, _natives.BUFFER, queue.backend), _make_layout(shape, dtype)
        if place[0] == _arrays.OPENCL and (hasattr(handle, "svm_ptr") or pointer):
            place = (_arrays.ONE_API, 0)
        memory, start = (native, 0) if place[0] == _arrays.OPENCL else (0, native)
        return _wrap(_arrays.Array(handle, layout, place, memory, start, readonly, queue, True))

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension."""
        return self._layout.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's dtype. One that NumPy lacks is a record of plain bytes, whose field has a name such as "bfloat16"."""
        return self._layout.element.dtype

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self._layout.element.size

    @property
    def readonly(self) -> bool:
        """Whether it wraps a read-only array."""
        return self._loan is not None and not self._loan.is_written

    @property
    def name(self) -> str | None:
        """What the library's messages and its trace call the Buffer. It can be set."""
        return self._name

    @name.setter
    def name(self, name: str | None) -> None:
        _core.buffer_set_name(self._open(), "" if name is None else _checks.text("name", name))
        self._name = name

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a Buffer with no dimensions has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, rows: SupportsIndex | slice) -> "Buffer":
        """A region of the first dimension, which is ordered, moved and allocated by its own bytes."""
        self._require_contiguous()
        if not self.shape or not isinstance(rows, SupportsIndex | slice):
            raise ArgumentError("a region is one index or slice of a Buffer's first dimension")
        if isinstance(rows, slice):
            chosen = range(len(self))[rows]
            if chosen.step != 1:
                raise ArgumentError(f"a region is contiguous, so its step can't be {chosen.step}")
            start, shape = chosen.start, (len(chosen), *self.shape[1:])
        elif -len(self) <= (index := operator.index(rows)) < len(self):
            start, shape = index % len(self), self.shape[1:]
        else:
            raise IndexError(f"row {index} is outside a Buffer of {len(self)} rows")
        layout = _layout.make(self._layout.element, shape)
        offset = start * math.prod(self.shape[1:]) * layout.element.size
        return self._part(_core.buffer_region(self._open(), offset, layout.nbytes), layout)

    def __iter__(self) -> Iterator["Buffer"]:
        return (self[row] for row in range(len(self)))

    def reshape(self, shape: _checks.Counts, dtype: object = None) -> "Buffer":
        """The same bytes with another shape, in which one length may be -1, and another dtype if one is given."""
        self._require_contiguous()
        element = self._layout.element if dtype is None else _dtypes.parse(dtype)
        lengths = list(shape) if isinstance(shape, Sequence) else [shape]
        if [isinstance(each, int) and each == -1 for each in lengths].count(True) == 1:
            lengths[free := lengths.index(-1)] = 1
            lengths[free] = self.nbytes // max(1, _make_layout(lengths, element.dtype).nbytes)
            shape = lengths
        layout = _make_layout(shape, element.dtype)
        if layout.nbytes != self.nbytes:
            raise ArgumentError(f"{element.name} of shape {layout.shape} has {layout.nbytes} bytes, not {self.nbytes}")
        return self._part(self._open(), layout)

    def map(self, access: str = "rw") -> AbstractContextManager[np.ndarray[Any, Any]]:
        """Waits for the commands that conflict, and gives the contents as a NumPy array for a `with` block.

        `access` is "r", "w" or "rw". Commands that conflict are refused meanwhile. Don't use the array after the block.
        """
        bits = _checks.choice("access", access, _ACCESSES)
        if bits != READ and self.readonly:
            raise ArgumentError('the Buffer is read-only, so map it with "r"')
        return _on_host.Map(self._queue, self._open(), self._layout, bits)

    def numpy(self) -> np.ndarray[Any, Any]:
        """Waits for the commands that write the Buffer, and gives a copy of its contents."""
        return _on_host.copy(self._queue, self._open(), self._layout)

    def native(self, queue: "Queue", access: str = "rw") -> int:
        """The address or cl_mem, for raw work with `access` on that queue until the Buffer's next use.

        On OpenCL it is an address only for "pointer" memory, and for a wrapper of SVM or USM.
        """
        _checks.instance("queue", queue, _queue.Queue)
        bits = _checks.choice("access", access, _ACCESSES)
        return _core.native_get(
            _natives.BUFFER, self._open(), queue.device._handle, queue._handle, bits, self._is_pointer
        )

    def close(self) -> None:
        """Lets go of the memory, and for a whole Buffer closes its regions too. A wrapped array gets the result."""
        handle, loan = self._let_go()
        if handle is None or loan is None:
            return
        try:
            if loan.queue is None:
                _on_host.wait(None, handle, READ_WRITE if loan.is_written else READ)
            if self._part_of:
                loan.bring_home(handle)
            else:
                del handle
                loan.give_back()
        except KeyboardInterrupt:
            self._abandon(loan)
            raise
        finally:
            self._part_of = self._loan = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        elif not issubclass(kind, KeyboardInterrupt):
            with suppress(Exception):  # most likely the same failure again
                self.close()
        elif loan := self._let_go()[1]:
            self._abandon(loan)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:  # noqa: ANN401
        if copy is False:
            raise ValueError("a Buffer becomes a NumPy array only by a copy; map() gives it in place")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _export.place_of(self)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401
        return _export.to_dlpack(self, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _export.cuda_interface(self)

    def __repr__(self) -> str:
        name = "" if self._name is None else f" {self._name!r}"
        return (
            f"<libinterop.Buffer{name} {self._layout.element.name} {self.shape}{', closed' * (self._handle is None)}>"
        )

    @property
    def _whole(self) -> "Buffer":
        return self._part_of or self

    def _open(self, name: str = "the Buffer") -> _core.Handle:
        if (handle := self._handle) is None:
            raise Error(f"{name} is closed", Status.INVALID_STATE)
        return handle

    def _require_contiguous(self) -> None:
        if self._layout.strides is not None:
            raise ArgumentError("a strided Buffer can't be sliced or reshaped")

    def _part(self, handle: _core.Handle, layout: Layout) -> "Buffer":
        part, whole = object.__new__(Buffer), self._whole
        part._set_up(handle, layout, self._queue)
        part._part_of, part._loan, part._is_pinned = whole, self._loan, self._is_pinned
        part._is_pointer = self._is_pointer
        vars(whole).setdefault("_parts", _weak.Set()).add(part)
        return part

    def _let_go(self) -> tuple[_core.Handle | None, _loans.Loan | None]:
        handle = self._handle
        if self._when_dropped:
            self._when_dropped.detach()
        for buffer in (self, *(self._parts or ())):
            buffer._handle = None
        return handle, self._loan

    def _abandon(self, loan: _loans.Loan) -> None:
        """After Ctrl-C, leaves the waiting to another thread."""
        holders: list[object] = [self._part_of, loan]
        _blocking.in_background(holders.clear if self._part_of else loan.give_back)
        self._part_of = self._loan = None


def _make_layout(shape: object, dtype: object) -> Layout:
    layout = _layout.make(_dtypes.parse(dtype), _checks.counts("shape", shape))
    if layout.nbytes > sys.maxsize or len(layout.shape) > 32:
        raise ArgumentError(f"the shape {layout.shape} has more than {sys.maxsize} bytes or 32 dimensions")
    return layout


def _wrap(array: _arrays.Array) -> Buffer:
    buffer = object.__new__(Buffer)
    buffer._loan = _loans.Loan([array], not array.is_read_only, True)
    buffer._set_up(buffer._loan.handles[0], array.layout, array.queue)
    buffer._is_pointer = array.is_pointer
    if array.queue:  # the release alone brings a host array home, but doesn't order a framework's stream
        buffer._when_dropped = weakref.finalize(buffer, _give_back_dropped, buffer._loan)
        buffer._when_dropped.atexit = False
    return buffer


def _give_back_dropped(loan: _loans.Loan) -> None:
    if not _core.is_exiting():
        with suppress(Exception):  # the failure stays with its queue
            loan.give_back()


def stand_in(handle: _core.Handle) -> Buffer:
    """As much of a Buffer as launch.c reads."""
    buffer = object.__new__(Buffer)
    buffer._handle, buffer._dtype_bit = handle, 0
    return buffer
