"""Copies and fills."""

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _blocking, _checks, _core, _operands, _scalars
from ._dtypes import Element
from ._errors import ArgumentError
from ._uses import DISCARD, READ, STRIDED, WRITE

if TYPE_CHECKING:
    from ._queue import Queue


def _examine(queue: "Queue", name: str, argument: object, access: int) -> _operands.Operand:
    if isinstance(argument, tuple):
        raise ArgumentError(f"{name} must be a bare array or Buffer")
    operand = _operands.examine(queue, name, (argument, access | STRIDED))
    if operand.layout.strides is not None:
        raise ArgumentError(f"{name} isn't C-contiguous: it has the byte strides {operand.layout.strides}")
    return operand


def copy(queue: "Queue", to: object, source: object) -> None:
    written = _examine(queue, "the destination", to, WRITE | DISCARD)
    read = _examine(queue, "the source", source, READ)
    operands = [written, read]
    types = [f"{each.layout.element.name} of shape {each.layout.shape}" for each in operands]
    if types[0] != types[1]:
        raise ArgumentError(f"the destination is {types[0]}, but the source is {types[1]}")
    for own, other in ((written, read), (read, written)):
        if own.buffer and not own.buffer._loan and other.array and not other.array.queue:
            return _transfer(queue, own.buffer._open(own.name), other.array.start, other.array.owner, own is read)
    _operands.submit(queue, operands, lambda handles: _core.queue_copy(queue._handle, handles[0], handles[1]))


def _transfer(queue: "Queue", buffer: _core.Handle, address: int, owner: object, is_read: bool) -> None:
    """Wrapping the host's array would give it a second copy on the device."""
    _core.queue_transfer(queue._handle, buffer, address, is_read)
    try:
        _core.queue_wait(queue._handle)
    except BaseException:
        _blocking.in_background(lambda: _keep_until_idle(queue, owner))
        raise


def _keep_until_idle(queue: "Queue", owner: object) -> None:
    _core.queue_wait(queue._handle)


def _pattern(value: Any, element: Element) -> bytes:  # noqa: ANN401
    if isinstance(value, np.generic):
        if value.dtype == element.dtype:
            return value.tobytes()
        value = value.item()
    if isinstance(value, bytes) and len(value) == element.size:
        return value
    if not isinstance(value, int | float | complex):
        raise ArgumentError(f"value must be a number or the bytes of one element, not {_checks.type_name(value)}")
    return bytes(element.size) if isinstance(value, int) and value == 0 else _scalars.pack(value, element)


def fill(queue: "Queue", to: object, value: object) -> None:
    operand = _examine(queue, "the destination", to, WRITE | DISCARD)
    pattern = _pattern(value, operand.layout.element)
    _operands.submit(queue, [operand], lambda handles: _core.queue_fill(queue._handle, handles[0], pattern))
