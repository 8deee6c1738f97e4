"""Launches that launch.c declines: those with arrays to borrow, values to convert, or a fault to name."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from . import _arrays, _buffer, _checks, _core, _operands, _parameters, _scalars, _streams, _uses
from ._errors import ArgumentError, Error, Status
from ._parameters import Parameter
from ._program import Kernel

if TYPE_CHECKING:
    from ._queue import Queue

_MAX_ARGS = 256


def _range(size: object, group: object) -> tuple[tuple[int, ...], tuple[int, ...] | None]:
    sizes = _checks.counts("size", size)
    groups = None if group is None else _checks.counts("group", group)
    if not 1 <= len(sizes) <= 3:
        raise ArgumentError(f"size must have one to three dimensions, not {len(sizes)}")
    if groups is not None and len(groups) != len(sizes):
        raise ArgumentError(f"group must have as many dimensions as size, {len(sizes)}, not {len(groups)}")
    return sizes, groups


def _match(kernel: Kernel, args: tuple[object, ...]) -> Iterator[Parameter | None]:
    """Each argument's parameter. In CUDA C, local memory has none."""
    parameters = kernel._parameters
    is_local = [_uses.split(each)[1] == _uses.LOCAL for each in args]
    if len(args) > _MAX_ARGS:
        raise ArgumentError(f"a launch takes at most {_MAX_ARGS} arguments, not {len(args)}")
    if len(parameters) == len(args):
        return iter(parameters)
    if parameters and len(parameters) != is_local.count(False):
        types = ", ".join(kernel.parameter_types)
        raise ArgumentError(f"{kernel.name}({types}) takes {len(parameters)} arguments, not {len(args)}")
    remaining = iter(parameters)
    return (None if skips else next(remaining, None) for skips in is_local)


def _prepare(queue: "Queue", name: str, argument: object, parameter: Parameter | None) -> _uses.Use | _operands.Operand:
    thing, how = _uses.split(argument)
    kind = parameter.kind if parameter else None
    if parameter and (kind == _parameters.LOCAL) != (how == _uses.LOCAL):
        raise ArgumentError(f"{name} {'must' if kind == _parameters.LOCAL else 'cannot'} be local(nbytes)")
    if how == _uses.LOCAL:
        return (_checks.count(name, thing), how)
    if how == _uses.VALUE:
        return (_scalars.check_size(name, thing, parameter), how)
    # A type that is unknown may be a typedef of a pointer.
    may_be_pointer = parameter is None or (kind == _parameters.OTHER_VALUE and not parameter.size)
    is_value = _scalars.is_value(thing) or (kind == _parameters.OTHER_VALUE and isinstance(thing, bytes))
    if kind != _parameters.POINTER and (not may_be_pointer or (is_value and not how)):
        if how:
            raise ArgumentError(f"{name} must be a value, not an array to read or write")
        return (_scalars.convert(name, thing, parameter), _uses.VALUE)
    if thing is None:
        return _operands.examine(queue, name, _buffer.Buffer(queue, 0, "uint8"))
    if is_value:
        raise ArgumentError(f"{name} must be an array or a Buffer, not {_checks.type_name(thing)}")
    operand = _operands.examine(queue, name, argument, is_const=parameter is not None and parameter.is_const)
    if parameter and not parameter.takes(operand.layout.element):
        raise ArgumentError(
            f"{name} must have the dtype {' or '.join(parameter.dtypes)}, not {operand.layout.element.name}"
        )
    return operand


def launch(queue: "Queue", kernel: Kernel, size: object, group: object, args: tuple[object, ...]) -> None:
    _checks.instance("kernel", kernel, Kernel)
    sizes, groups = _range(size, group)
    prepared = [
        _prepare(queue, f"args[{index}] of {kernel.name}" + (f" ({each.type})" if each else ""), argument, each)
        for index, (argument, each) in enumerate(zip(args, _match(kernel, args), strict=True))
    ]
    operands = [each for each in prepared if isinstance(each, _operands.Operand)]

    def launch_on(target: "Queue", handles: list[_core.Handle]) -> None:
        buffers = map(_buffer.stand_in, handles)
        uses = tuple((next(buffers), each.access) if isinstance(each, _operands.Operand) else each for each in prepared)
        try:
            if not _core.launch(target, kernel, sizes, groups, uses, True):
                raise ArgumentError(f"the arguments of {kernel.name} can't be passed")
        finally:
            del uses  # a traceback would keep the arrays borrowed

    def command(handles: list[_core.Handle]) -> None:
        try:
            launch_on(queue, handles)
        except Error as error:
            capturing = _find_capture(queue, operands) if error.status == Status.UNSUPPORTED else None
            if capturing is None:
                raise
            launch_on(capturing, handles)

    _operands.submit(queue, operands, command)
    if queue._graph is not None:
        queue._graph._kernels.add(kernel)


def launch_beside(
    queue: "Queue", place: tuple[int, int], kernel: Kernel, size: object, group: object, args: tuple[object, ...]
) -> bool:
    """For arrays that launch.c would take on another stream. Joins the queue to that stream before and after."""
    if not queue._is_in_primary_context or queue.device.index != place[0]:
        return False
    other = _streams.cuda_queue(*place)
    if place[1] == 0 and other is not queue:
        queue._legacy_queue = other  # saves wrapping it each time, and it can't be destroyed
    if other is not queue and (_streams.is_capturing(other) or (queue._stream and _streams.is_capturing(queue))):
        return False
    _core.queue_depend_on(queue._handle, _core.queue_record_event(other._handle))
    is_launched = _core.launch(queue, kernel, size, group, args, place) is True
    _core.queue_depend_on(other._handle, _core.queue_record_event(queue._handle))
    _core.queue_flush(other._handle)
    return is_launched


def _find_capture(queue: "Queue", operands: list[_operands.Operand]) -> "Queue | None":
    """While a framework captures its stream, a kernel on its arrays belongs in that graph, whatever its queue."""
    for operand in operands:
        other = operand.array.queue if operand.array else None
        if other and other is not queue and other.device is queue.device and _streams.is_capturing(other):
            return other
    return None


_core.set_launch_types(_buffer.Buffer, np.generic, _arrays.finders)
