"""Checks of plain arguments, with messages that name them."""

import operator
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn, SupportsIndex, TypeAlias, TypeVar

from ._errors import ArgumentError

T = TypeVar("T")
Counts: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class Unpicklable:
    """An object of this process's drivers."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"this {type(self).__name__} can't be copied or sent to another process; make a new one there")


def type_name(thing: object) -> str:
    package = type(thing).__module__.partition(".")[0]
    return (
        type(thing).__name__
        if package in ("builtins", "__main__", "libinterop")
        else f"{package}.{type(thing).__name__}"
    )


def borrow_hint(thing: object) -> str:
    is_handle = any(hasattr(thing, name) for name in ("int_ptr", "cuda_stream", "cuda_event", "__cuda_stream__"))
    is_ours = type(thing).__module__.startswith("libinterop")
    return "; borrow it first" if is_handle and not is_ours else ""


def instance(name: str, thing: object, kind: type[T]) -> T:
    if not isinstance(thing, kind):
        raise ArgumentError(f"{name} must be of type {kind.__name__}, not {type_name(thing)}{borrow_hint(thing)}")
    return thing


def text(name: str, thing: object) -> str:
    if "\0" in (checked := instance(name, thing, str)):
        raise ArgumentError(f"{name} contains a NUL character")
    return checked


def count(name: str, thing: Any) -> int:  # noqa: ANN401
    try:
        number = operator.index(thing)
    except TypeError:
        raise ArgumentError(f"{name} must be an integer, not {type_name(thing)}") from None
    if not 0 <= number <= sys.maxsize:
        raise ArgumentError(f"{name} must be from 0 to {sys.maxsize}, not {number}")
    return number


def counts(name: str, thing: object) -> tuple[int, ...]:
    """Takes an integer, or a sequence of them."""
    if isinstance(thing, Iterable) and getattr(thing, "ndim", 1) != 0:
        return tuple(count(f"{name}[{index}]", each) for index, each in enumerate(thing))
    return (count(name, thing),)


def choice(name: str, word: object, choices: Mapping[str, T]) -> T:
    key = instance(name, word, str).strip().lower().replace(" ", "_").replace("-", "_")
    if key not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(map(repr, choices))}, not {word!r}")
    return choices[key]
