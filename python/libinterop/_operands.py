"""The arrays and Buffers of one command. Bare arrays are borrowed for the call."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _arrays, _blocking, _buffer, _core, _loans, _uses
from ._errors import ArgumentError, Error, Status
from ._layout import Layout
from ._uses import DISCARD, READ, READ_WRITE, STRIDED, WRITE

if TYPE_CHECKING:
    from ._queue import Queue


@dataclass(slots=True)
class Operand:
    name: str
    access: int
    layout: Layout
    array: _arrays.Array | None = None
    buffer: "_buffer.Buffer | None" = None

    @property
    def is_pointer(self) -> bool:
        return bool((self.array and self.array.is_pointer) or (self.buffer and self.buffer._is_pointer))


def examine(queue: "Queue", name: str, argument: object, is_const: bool = False) -> Operand:
    """`is_const` tells that the command can't write the argument, so that a bare one is only read."""
    thing, how = _uses.split(argument)
    if how in (_uses.LOCAL, _uses.VALUE):
        raise ArgumentError(f"{name} must be an array or a Buffer")
    if is_const and how & DISCARD:
        raise ArgumentError(f"{name} can't be discarded: the kernel only reads it, and would get undefined contents")
    access = how & ~STRIDED or (READ if is_const else READ_WRITE)
    if isinstance(thing, _buffer.Buffer):
        thing._open(name)
        operand, is_read_only = Operand(name, access, thing._layout, buffer=thing), thing.readonly
    else:
        if queue._graph is not None or _core.is_in_callback():
            when = "a recording" if queue._graph is not None else "a callback"
            message = f"{name} must be a Buffer in {when}, which can't give an array back; use Buffer.wrap beforehand"
            raise Error(message, Status.UNSUPPORTED)
        try:
            array = _arrays.describe(thing, queue)
        except ArgumentError as error:
            raise ArgumentError(f"{name}: {error}") from error.__cause__
        if array.layout.strides is not None and not how & STRIDED:
            raise ArgumentError(
                f"{name} isn't C-contiguous: it has the shape {array.layout.shape} and the byte strides "
                f"{array.layout.strides}. Pass a contiguous copy, or say strided=True in read, write or read_write"
            )
        operand, is_read_only = Operand(name, access, array.layout, array), array.is_read_only
    if is_read_only and operand.access & WRITE:
        remedy = "" if operand.access & DISCARD else "; if it is only read, pass it as read(...)"
        raise ArgumentError(f"{name} is read-only, and would be written{remedy}")
    return operand


def _group(operands: list[Operand]) -> list[list[Operand]]:
    """Gathers the bare arrays that overlap, directly or through others."""
    groups: list[list[Operand]] = []
    for operand in operands:
        if array := operand.array:
            joined = [g for g in groups if any(each.array and _loans.overlap(array, each.array) for each in g)]
            groups = [g for g in groups if not any(g is other for other in joined)]
            groups.append([*(each for g in joined for each in g), operand])
    return groups


def _refuse_second_wrappers(operands: list[Operand]) -> None:
    wrapped = [(each, each.buffer._loan) for each in operands if each.buffer and each.buffer._loan]
    for operand, loan in wrapped:
        for other in operands:
            other_loan = other.buffer._loan if other.buffer else None
            array = other_loan.arrays[0] if other_loan else other.array
            is_written = loan.is_written or other.access & WRITE
            if array and other_loan is not loan and is_written and _loans.overlap(array, loan.arrays[0]):
                raise ArgumentError(
                    f"{other.name} overlaps the array that {operand.name} wraps; use that Buffer, or a slice of it"
                )


def submit(queue: "Queue", operands: list[Operand], command: Callable[[list[_core.Handle]], None]) -> None:
    """Calls `command` with a buffer for each operand, and then gives the bare arrays back."""
    _refuse_second_wrappers(operands)
    if queue._graph is not None and _core.is_in_callback():
        raise Error("a host task can't submit to a queue that is recording", Status.INVALID_STATE)
    if queue._graph is not None:
        queue._graph._wrapped.update(each.buffer._whole for each in operands if each.buffer and each.buffer._loan)
    loans: list[_loans.Loan] = []
    handles = {id(each): each.buffer._open(each.name) for each in operands if each.buffer}
    for group in _group(operands):
        is_written = any(each.access & WRITE for each in group)
        try:
            loans.append(_loans.Loan([each.array for each in group if each.array], is_written, False))
        except Error as error:
            raise type(error)(f"{group[0].name}: {error}", error.status, error.backend, error.native_code) from None
        handles.update(zip(map(id, group), loans[-1].handles, strict=True))
        for each in group:
            if len(group) > 1 or each.layout.strides is not None:
                each.access &= ~DISCARD  # the wrapper has more than this array's elements
    buffers = [handles.pop(id(each)) for each in operands]
    try:
        command(buffers)
        buffers.clear()
        if any(loan.needs_host_wait for loan in loans):
            _core.queue_wait(queue._handle)
    except BaseException as exception:
        buffers.clear()
        if isinstance(exception, Exception):
            _give_back_quietly(loans)
        elif loans:
            _blocking.in_background(lambda: _give_back_quietly(loans))
        raise
    try:
        for loan in loans:
            loan.give_back()
    finally:
        _give_back_quietly(loans)


def _give_back_quietly(loans: list[_loans.Loan]) -> None:
    """For when an exception is on its way already."""
    for loan in loans:
        with suppress(Exception):
            loan.give_back()
