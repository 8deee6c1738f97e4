"""A weak set that runs no Python code when a member dies, since Python drops a Ctrl-C that comes in such code."""

import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Set(Generic[T]):
    def __init__(self) -> None:
        self._references: dict[weakref.ref[T], None] = {}

    def add(self, member: T) -> None:
        self._references[weakref.ref(member, self._references.pop)] = None

    def __bool__(self) -> bool:
        return bool(self._references)

    def __iter__(self) -> Iterator[T]:
        """The newest come first."""
        members = (reference() for reference in reversed(list(self._references)))
        return (member for member in members if member is not None)
