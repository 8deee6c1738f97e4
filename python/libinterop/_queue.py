"""Queues."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from . import _blocking, _checks, _core, _exit, _graph, _natives, _on_host
from ._core import launch as _launch_at_once
from ._device import Context, Device
from ._errors import ArgumentError, CallbackFailure
from ._event import Event, event_of
from ._graph import Graph
from ._program import Kernel


class Queue(_checks.Unpicklable):
    """Runs commands in order on one device. Any thread may use it.

    Attributes:
        device: The Device that it runs on.
        context: Its Context. It runs the kernels that were built for that.
        backend: "cuda", "opencl" or "level_zero".
    """

    device: Device
    context: Context
    backend: str

    _handle: _core.Handle
    _stream: tuple[int, int] | None  # the CUDA device's number and the stream, once other code knows that
    _graph: Graph | None  # that is being recorded
    _failures: list[CallbackFailure]
    _is_in_primary_context: bool
    _has_owner = True  # false for a borrowed handle, until the object that would destroy it is kept
    _legacy_queue: "Queue"
    _spare_queues: list[_core.Handle]

    def __init__(
        self,
        device: str | Device | None = None,
        *,
        context: Context | None = None,
        profiling: bool = False,
        high_priority: bool = False,
    ) -> None:
        """Makes a queue on a device, such as "cuda" or "opencl:cpu". None takes $INTEROP_DEVICE, or else the best."""
        if isinstance(device, Context):
            raise ArgumentError("device must be a Device or a selector; pass a Context as context=")
        if context is not None:
            _checks.instance("context", context, Context)
        device = context.device if context and device is None else Device(device)
        context = context or device.context
        flags = (1 if profiling else 0) | (2 if high_priority else 0)
        self._set_up(_core.queue_create(context._handle, device._handle, flags), device, context)

    def _set_up(self, handle: _core.Handle, device: Device, context: Context) -> None:
        self._handle, self._stream, self._graph, self._failures = handle, None, None, []
        self.device, self.context, self.backend = device, context, device.backend
        self._is_in_primary_context = self.backend == "cuda" and context._is_default
        self._spare_queues = []
        _on_host.live_queues.add(self)

    def _publish(self, native: int) -> None:
        _streams.known.setdefault(_streams.key(self.device, native), self)
        self._stream = (self.device.index, native) if self.backend == "cuda" else None

    def __del__(self) -> None:
        if getattr(self, "backend", "cuda") != "cuda" and _exit is not None:
            _exit.note_end(self._handle)

    @staticmethod
    def borrow(handle: object, where: "Queue | Context | Device | str | None" = None, *, ordinal: int = 0) -> "Queue":
        """Gives the Queue of a stream or queue of PyTorch, CuPy, PyOpenCL or dpnp, or any with `__cuda_stream__`.

        An integer is a CUstream, a cl_command_queue or an immediate list of Level Zero's group `ordinal`, and `where`
        names its device or context. Keep such a handle alive as long as the Queue and its Buffers.
        """
        return (
            handle if isinstance(handle, Queue) else _streams.borrow(handle, where, _checks.count("ordinal", ordinal))
        )

    def launch(self, kernel: Kernel, size: _checks.Counts, *args: object, group: _checks.Counts | None = None) -> None:
        """Runs `kernel` over `size` work-items, in one to three dimensions. `group` must divide `size`.

        An argument is a number, a Buffer or any framework's array, or comes from read, write, local or value. A bare
        array or Buffer is read and written, or only read if the parameter is a const pointer.

        On Buffers the call doesn't wait. It does for a bare array that is in the host's memory, must be copied to the
        device or has an unknown stream, and for host tasks ahead of any.
        """
        try:
            outcome = self._graph is None and _launch_at_once(self, kernel, size, group, args, self._stream)
            if outcome is True or (outcome and _launch.launch_beside(self, outcome, kernel, size, group, args)):
                return
        except ArgumentError:
            pass  # nothing has happened, and the other path knows more about the arguments
        _launch.launch(self, kernel, size, group, args)

    def copy(self, to: object, source: object) -> None:
        """Copies between contiguous Buffers or arrays of one shape and dtype."""
        _transfers.copy(self, to, source)

    def fill(self, to: object, value: object) -> None:
        """Sets every element of a contiguous Buffer or array to a number, or to the bytes of one element."""
        _transfers.fill(self, to, value)

    def host_task(self, function: Callable[..., object], *args: object) -> None:
        """Calls `function` on the queue's thread, after earlier commands, with a NumPy array for each of `args`.

        The arrays are valid until it returns. It may submit commands on Buffers, but can't wait. If it raises, the
        queue fails, and the exception comes out of waits and submissions until clear_error.
        """
        _callbacks.submit(self, function, args, True)

    def native_command(self, function: Callable[..., object], *args: object) -> None:
        """Calls `function` with the native queue and what Buffer.native gives for each of `args`, to enqueue raw work.

        It runs at once, or on the queue's thread if the command must wait for the host. Exceptions are as in host_task.
        """
        _callbacks.submit(self, function, args, False)

    def record(self, *, by_buffers: bool = False) -> AbstractContextManager[Graph]:
        """In a `with` block, keeps launches, copies, fills and native commands on Buffers, and doesn't run them.

        `by_buffers` promises that they depend on each other only through their Buffers, so a replay may run the
        independent ones side by side.
        """
        return _graph.Recording(self, bool(by_buffers))

    def replay(self, graph: Graph) -> None:
        """Submits a graph's commands as one."""
        _graph.replay(self, graph)

    def record_event(self) -> Event:
        """An event that finishes after everything submitted so far."""
        return event_of(_core.queue_record_event(self._handle), self.context)

    def depend_on(self, event: Event) -> None:
        """Orders later commands after an event of any backend, without waiting."""
        _core.queue_depend_on(self._handle, _checks.instance("event", event, Event)._handle)

    def wait(self) -> None:
        """Waits for everything submitted so far, and raises the queue's failure if it has one."""
        _core.queue_wait(self._handle)

    def flush(self) -> None:
        """Waits until the driver has every command, so that raw work on the native queue comes after them."""
        _blocking.past_host_tasks(_core.queue_flush, self._handle)

    def clear_error(self) -> None:
        """Lets a failed queue take commands again. Buffers that the failure reached must be overwritten whole."""
        _blocking.past_host_tasks(_core.queue_clear_error, self._handle)
        self._failures.clear()

    @property
    def native(self) -> int:
        """Flushes, and gives the CUstream, cl_command_queue or immediate list. It lives as long as this object."""
        native = _core.native_get(_natives.QUEUE, self._handle, self.device._handle)
        native = 0 if self.backend == "cuda" and native == 1 else native
        self._publish(native)
        return native

    @property
    def __cuda_stream__(self) -> Callable[[], tuple[int, int]]:
        if self.backend != "cuda":
            raise AttributeError("only a CUDA queue has __cuda_stream__")
        return lambda: (0, self.native)

    def __repr__(self) -> str:
        return f"<libinterop.Queue on {self.device.selector}, {self.device.name}>"


# These come last because they make queues too.
from . import _callbacks, _launch, _streams, _transfers  # noqa: E402
