"""Borrowing other code's memory, and giving it back with the newest contents in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import _arrays, _core, _dtypes, _layout, _natives
from ._arrays import Array
from ._uses import READ, READ_WRITE

_BYTE = _dtypes.parse("uint8")
# Proving that two strided arrays share no element can take exponential time. Past this they count as overlapping.
_OVERLAP_EFFORT = 10000


def space_of(array: Array) -> tuple[bool, int]:
    """Arrays can overlap only if this is equal."""
    return array.place == _arrays.HOST, array.memory


def overlap(a: Array, b: Array) -> bool:
    if space_of(a) != space_of(b) or max(a.start, b.start) >= min(a.end, b.end):
        return False
    # Only addresses are compared, so they needn't be the host's, or real.
    base = min(a.start, b.start) - 4096
    one, other = (each.layout.on_host(each.start - base, False) for each in (a, b))
    return bool(np.may_share_memory(one, other, max_work=_OVERLAP_EFFORT))  # type: ignore[arg-type, unused-ignore]


class Loan:
    """One wrapper around arrays that overlap. `handles` has a buffer for each."""

    def __init__(self, arrays: Sequence[Array], is_written: bool, outlives_call: bool) -> None:
        self.arrays = arrays
        # Otherwise the owner's later work could overtake ours. A read-only array on a device has none to fear.
        self.needs_host_wait = any(not a.has_later_work and (a.queue is None or not a.is_read_only) for a in arrays)
        self.is_written = is_written
        first = arrays[0]
        self.queue, self.is_pointer = first.queue, first.is_pointer
        start, end = min(each.start for each in arrays), max(each.end for each in arrays)
        self.extent = (first.memory, start, end)  # for launch.c
        if self.queue and first.memory:
            start -= start % self.queue.device.view_alignment  # a region, unlike a sub-buffer, can start anywhere
        is_same = all((each.start, each.layout[1:]) == (start, first.layout[1:]) for each in arrays)
        is_same = is_same and all(each.layout.element.size == first.layout.element.size for each in arrays)
        whole = first if is_same else replace(first, start=start, layout=_layout.make(_BYTE, (end - start,)))
        # Holding a temporary until its kernel has run would let a program that runs ahead fill the device.
        owners = [each.owner for each in arrays if outlives_call or not each.is_freed_in_order]
        self._whole: _core.Handle | None = _import(whole, not is_written, owners)
        self.handles = [
            self._whole if is_same else _core.buffer_region(self._whole, each.start - start, each.layout.nbytes)
            for each in arrays
        ]

    def bring_home(self, buffer: _core.Handle) -> None:
        """Puts the newest contents of the wrapper or a region in the array, ahead of its owner's later work."""
        access = READ_WRITE if self.is_written else READ
        if self.queue is None:
            return _core.buffer_unmap(_core.buffer_map(buffer, access)[0])
        _core.native_get(
            _natives.BUFFER, buffer, self.queue.device._handle, self.queue._handle, access, self.is_pointer
        )
        if self.needs_host_wait:
            _core.queue_wait(self.queue._handle)
        for array in self.arrays:
            _arrays.announce_work(array)

    def give_back(self) -> None:
        """The release would bring the contents home too, but reports no failure and waits for the last holder."""
        whole, self._whole = self._whole, None
        self.handles.clear()
        try:
            if whole is not None:
                self.bring_home(whole)
        finally:
            del whole
            self.arrays = ()


def _import(array: Array, is_read_only: bool, owners: object) -> _core.Handle:
    layout = array.layout
    shape, strides = ((layout.nbytes,), (1,))  # type: tuple[int, ...], tuple[int, ...]
    if layout.strides is not None:
        shape, strides = (*layout.shape, layout.element.size), (*layout.strides, 1)
    first = array.start + layout.origin
    address, offset = (array.memory, first) if array.memory else (first, 0)
    queue = array.queue._handle if array.queue else None
    return _core.tensor_import(queue, array.place, address, offset, shape, strides, is_read_only, owners)
