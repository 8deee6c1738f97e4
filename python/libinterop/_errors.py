"""The exceptions, and the way of a callback's exception to whoever waits for it."""

import enum
import itertools
import weakref
from typing import ClassVar

from . import _core, _messages


class Status(enum.IntEnum):
    """The kind of an Error. The values are those of the C library's `interop_status`."""

    INVALID_ARGUMENT = 1
    BACKEND_MISMATCH = 2
    CONTEXT_MISMATCH = 3
    UNAVAILABLE = 4
    UNSUPPORTED = 5
    OUT_OF_MEMORY = 6
    BUILD = 7
    DRIVER = 8
    CALLBACK = 9
    INVALID_STATE = 10


class Error(RuntimeError):
    """Any failure.

    Attributes:
        status: Its kind, a Status.
        backend: The name of the backend involved, or None.
        native_code: The driver's code if a driver failed, and otherwise 0.
    """

    def __init__(
        self, message: str, status: int = Status.INVALID_ARGUMENT, backend: str | None = None, native_code: int = 0
    ) -> None:
        super().__init__(message)
        self.status = Status(status)
        self.backend = backend
        self.native_code = native_code


class ArgumentError(Error, TypeError, ValueError):
    """An argument of the wrong type or value. The call has changed nothing."""


class CallbackFailure:
    """An exception from a callback. The library carries only `code`, which leads back here while this object lives."""

    _codes = itertools.count(1)
    _by_code: ClassVar[weakref.WeakValueDictionary[int, "CallbackFailure"]] = weakref.WeakValueDictionary()

    def __init__(self, exception: BaseException) -> None:
        self.code = next(self._codes)
        self._exception = exception
        self._traceback = exception.__traceback__
        self._by_code[self.code] = self

    @classmethod
    def find(cls, code: int) -> BaseException | None:
        failure = cls._by_code.get(code)
        return failure._exception.with_traceback(failure._traceback) if failure else None


def _make_exception(message: str, status: int, backend: str, code: int) -> BaseException:
    original = CallbackFailure.find(code) if status == Status.CALLBACK else None
    if original is not None:
        return original
    kind = ArgumentError if status == Status.INVALID_ARGUMENT else Error
    native_code = 0 if status == Status.CALLBACK else code
    return kind(_messages.reword(message), status, None if backend == "none" else backend, native_code)


_core.set_exception_maker(_make_exception)
