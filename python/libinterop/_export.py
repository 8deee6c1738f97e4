"""Lends a Buffer to a framework, by DLPack or CUDA's array interface."""

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _buffer, _core, _on_host, _streams
from ._uses import READ, READ_WRITE

if TYPE_CHECKING:
    from ._buffer import Buffer


def place_of(buffer: "Buffer") -> tuple[int, int]:
    """Frameworks take no cl_mem and know no Level Zero context of ours, so they get such buffers on the host."""
    queue = buffer._queue
    if queue and queue.backend == "opencl" and buffer._is_pointer:
        number = queue.context._sycl_number  # if that is unknown, assume that SYCL sees only this platform
        return _arrays.ONE_API, queue.device._index_in_platform if number is None else number
    return queue.device._dlpack if queue and queue.backend == "cuda" and not buffer._is_pinned else _arrays.HOST


def to_dlpack(
    buffer: "Buffer",
    stream: Any,  # noqa: ANN401
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    layout, own_place = buffer._layout, place_of(buffer)
    place = own_place if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
    code = layout.element.code
    if code is None or layout.strides is not None:
        raise BufferError(f"{buffer!r} can't be exported: it isn't contiguous, or DLPack lacks its dtype")
    if place not in (_arrays.HOST, own_place) and place[0] != _arrays.CUDA:
        raise BufferError(
            f"this Buffer is exported to the CPU, to CUDA or to {own_place}, not to DLPack's device {place}"
        )
    if place != own_place and copy is False:
        raise BufferError(f"the Buffer is on DLPack's device {own_place}, so giving it on {place} takes a copy")
    is_versioned = max_version is not None and max_version[0] >= 1
    queue = None
    if is_for_sycl := place[0] == _arrays.ONE_API:
        queue = buffer._queue
    elif place != _arrays.HOST:
        queue = (
            buffer._queue if stream == -1 and place == own_place else _streams.cuda_queue(place[1], max(stream or 0, 0))
        )
    # What is asked for on the host by name is a snapshot on every backend, as it has to be from a GPU.
    if copy or place != own_place or (copy is None and dl_device is not None and queue is None):
        if queue:
            memory = "pointer" if is_for_sycl else "device"
            source, buffer = buffer, _buffer.Buffer(queue, layout.shape, buffer.dtype, memory=memory)
            queue.copy(buffer, source)
        else:
            buffer = _buffer.Buffer.wrap(buffer.numpy().reshape(-1).view(np.uint8))
    if buffer.readonly and not is_versioned:
        raise BufferError("the Buffer is read-only, which DLPack can say only from version 1.0")
    handle, access = buffer._open(), READ if buffer.readonly else READ_WRITE
    if queue is None:
        _on_host.wait(buffer._queue, handle, access)
    dtype, within = (code, 8 * layout.element.size), queue._handle if queue else None
    capsule = _core.tensor_export(handle, within, access, place, dtype, layout.shape, is_versioned)
    if queue and is_for_sycl:
        queue.wait()  # the consumer's SYCL queue can't be made to wait for ours
    return capsule


def cuda_interface(buffer: "Buffer") -> dict[str, Any]:
    queue, layout = buffer._queue, buffer._layout
    if queue is None or place_of(buffer)[0] != _arrays.CUDA:
        raise AttributeError("only a Buffer of a CUDA queue has __cuda_array_interface__")
    address = buffer.native(queue, "r" if buffer.readonly else "rw") + layout.origin
    return {
        "version": 3,
        "shape": layout.shape,
        "strides": layout.strides,
        "typestr": layout.element.dtype.str,
        "descr": layout.element.dtype.descr,
        "data": (address if layout.nbytes else 0, buffer.readonly),
        "stream": queue.native or 1,
    }
