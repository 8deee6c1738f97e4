"""Buffers, regions, maps, copies, fills and exports."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import libinterop as li
import numpy as np
import pytest
from kernels import Kernels
from numpy.testing import assert_array_equal


def holding(queue, values, **options):
    values = np.asarray(values, np.float32)
    buffer = li.Buffer(queue, values.shape, **options)
    queue.copy(buffer, values)
    return buffer


@pytest.mark.parametrize("dtype", ["float32", " Float32 ", np.float32, np.dtype("f4")])
def test_shape_and_dtype(queue, dtype):
    z = li.Buffer(queue, (3, 5), dtype, name="grid")
    assert (z.shape, z.dtype, z.ndim, z.size, z.nbytes, len(z), z.name) == ((3, 5), "float32", 2, 15, 60, 3, "grid")


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("int8", -3), ("uint64", 2**64 - 1), ("float16", 0.5), ("float64", 0.1), ("complex64", 1 - 2j), ("bool", True)],
)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_a_fill_comes_back_by_every_way(queue, shape, dtype, value):
    z = li.Buffer(queue, shape, dtype)
    queue.fill(z, value)
    copied = np.empty(shape, dtype)
    queue.copy(copied, z)
    for result in (copied, z.numpy(), np.asarray(z), np.from_dlpack(z, device="cpu")):
        assert_array_equal(result, np.full(shape, value, dtype), strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda q: li.Buffer(q, (2, -1)), r"shape\[1\]"),
        (lambda q: li.Buffer(q, (2**40, 2**40)), "more than"),
        (lambda q: li.Buffer(q, 2, "real"), "isn't a dtype"),
        (lambda q: li.Buffer(q, 2, None), "isn't a dtype"),
        (lambda q: li.Buffer(q, 2, memory="disk"), "'pinned'"),
        (lambda q: li.Buffer(None, 2), "queue"),
        (lambda q: li.Buffer(q, 8)[::2], "step"),
        (lambda q: li.Buffer(q, (2, 2))[0, 1], "first dimension"),
        (lambda q: li.Buffer(q, 8).reshape(7), "28 bytes, not 32"),
        (lambda q: q.fill(li.Buffer(q, 2, "uint8"), 256), "256 isn't a value of uint8"),
        (lambda q: q.fill(li.Buffer(q, 2, "int32"), 1.5), "1.5 isn't a value of int32"),
        (lambda q: q.fill(np.zeros((2, 2))[:, 0], 1), "contiguous"),
        (lambda q: q.copy(li.Buffer(q, 2), np.zeros(2)), "float32.*float64"),
        (lambda q: q.copy(li.Buffer(q, 2), li.Buffer(q, 3)), r"\(2,\).*\(3,\)"),
        (lambda q: q.copy(bytes(2), li.Buffer(q, 2, "uint8")), "read-only"),
    ],
)
def test_bad_input_is_named(queue, call, message):
    with pytest.raises(li.ArgumentError, match=message):
        call(queue)


def test_too_much_memory_is_an_error(queue):
    with pytest.raises(li.Error) as caught:
        li.Buffer(queue, 2**50)
    assert caught.value.status == li.Status.OUT_OF_MEMORY


def test_regions_are_rows(queue, kernels):
    expected = np.arange(15, dtype=np.float32).reshape(5, 3)
    z = holding(queue, expected)
    for rows in (slice(1, 3), -1, slice(-2, None), slice(4, 2), slice(3, 99)):
        queue.launch(kernels.increment, z[rows].size, z[rows])
        expected[rows] += 1
    queue.copy(z[0], z[1:][2])
    expected[0] = expected[3]
    assert_array_equal(z.numpy(), expected)
    assert_array_equal([row.numpy() for row in z], expected)
    assert_array_equal(z.reshape(-1, "uint32").numpy(), expected.ravel().view("uint32"))


def test_disjoint_regions_dont_wait_for_each_other(queue, kernels, gate):
    z, held = holding(queue, np.zeros(8)), li.Queue()
    held.host_task(lambda half: gate.wait(), z[:4])
    queue.launch(kernels.increment, 4, z[4:])
    assert_array_equal(z[4:].numpy(), 1)
    assert not gate.is_set()
    gate.set()


@pytest.mark.parametrize("memory", ["device", "pinned", "managed", "shareable", "pointer"])
def test_a_map_reads_and_writes_in_place(queue, kernels, memory):
    z = holding(queue, [1, 2], memory=memory)
    with z.map() as contents:
        contents *= 10
        with pytest.raises(li.Error, match="map"):
            queue.launch(kernels.increment, 2, z)
    queue.launch(kernels.increment, 2, z)
    with z.map("r") as contents:
        assert_array_equal(contents, [11, 21])
        assert not contents.flags.writeable


def test_an_export_to_the_cpu_by_name_is_a_snapshot(queue, kernels):
    z = holding(queue, [1, 2])
    first = np.from_dlpack(z, device="cpu")
    queue.launch(kernels.increment, 2, z)
    second = np.from_dlpack(z, device="cpu")
    del z
    assert_array_equal([first, second], [[1, 2], [2, 3]])


def test_a_wrapped_array_is_exported_in_place_and_stays_read_only():
    x = np.ones(4, np.float32)
    x.flags.writeable = False
    back = np.from_dlpack(li.Buffer.wrap(x))
    assert back.ctypes.data == x.ctypes.data and not back.flags.writeable


def test_a_buffer_goes_out_and_comes_back_as_a_handle(queue, kernels):
    z = holding(queue, [1, 2])
    with li.Buffer.borrow(z.native(queue), queue, 2) as again:
        queue.launch(kernels.increment, 2, again)
    assert_array_equal(z.numpy(), [2, 3])


def test_a_buffer_follows_its_commands_over_every_device(queue):
    z, devices = holding(queue, np.zeros(100)), li.devices()
    for device in devices:
        li.Queue(device).launch(Kernels(device).increment, 100, z)
    assert_array_equal(z.numpy(), len(devices))


def test_dtypes_that_numpy_lacks(queue):
    z = li.Buffer(queue, 2, "bfloat16")
    for value, bits in [(b"\x80\x3f", 0x3F80), (1, 0x3F80), (-1.5, 0xBFC0), (257, 0x4380), (259, 0x4382), (1e-40, 1)]:
        queue.fill(z, value)
        assert_array_equal(z.numpy().view(np.uint16), bits)
    assert li.Buffer(queue, 2, z.dtype).dtype == z.dtype and "bfloat16" in str(z.dtype)


def test_a_copy_to_numpy_refuses_nobody_elses_commands(queue, kernels):
    z = holding(queue, np.zeros(8))
    queue.host_task(lambda contents: (time.sleep(0.1), queue.launch(kernels.increment, 8, z)), z)
    assert_array_equal(z.numpy(), 0)
    queue.wait()
    assert_array_equal(z.numpy(), 1)


def test_no_command_on_buffers_waits(queue, kernels, gate):
    x, y, other = holding(queue, [1, 2]), li.Buffer(queue, 2), li.Queue()
    with queue.record() as graph:
        queue.launch(kernels.increment, 2, y)
    other.host_task(lambda contents: gate.wait(), x)
    queue.copy(y, x)
    queue.fill(x, 10)
    queue.launch(kernels.saxpy, 2, 1, x, y)
    queue.replay(graph)
    queue.native_command(lambda *handles: None, y)
    queue.host_task(lambda contents: np.negative(contents, out=contents), y)
    assert not gate.is_set()
    gate.set()
    assert_array_equal(y.numpy(), [-12, -13])


def test_a_map_refuses_what_conflicts_on_any_thread(queue):
    z = holding(queue, [1, 2])
    with z[:1].map("w") as first, ThreadPoolExecutor(1) as thread:
        first[:] = 5
        for conflicts in (z.numpy, z[:1].numpy, lambda: queue.fill(z, 0)):
            for call in (conflicts, thread.submit(conflicts).result):
                with pytest.raises(li.Error, match="map"):
                    call()
        assert z[1:].numpy() == 2
    with z.map("r"):
        assert_array_equal(z.numpy(), [5, 2])


@pytest.mark.parametrize("take", [li.Buffer.numpy, np.asarray, partial(np.from_dlpack, device="cpu")])
def test_a_copy_on_the_host_comes_after_a_wait(queue, gate, must_wait, take):
    z = li.Buffer(queue, 2, memory="pinned")
    queue.host_task(lambda contents: (gate.wait(), contents.fill(3)), z)
    with must_wait():
        taken = take(z)
    taken += 1
    assert_array_equal([taken, z.numpy()], [[4, 4], [3, 3]])


@pytest.mark.parametrize("take", [np.from_dlpack, partial(np.from_dlpack, device="cpu", copy=False)])
def test_an_export_on_the_host_is_the_buffers_memory_until_its_next_use(queue, kernels, gate, must_wait, take):
    z = li.Buffer(queue, 2, memory="pinned" if queue.backend == "cuda" else "device")
    queue.host_task(lambda contents: (gate.wait(), contents.fill(3)), z)
    with must_wait():
        taken = take(z)
    taken *= 2
    queue.launch(kernels.increment, 2, z)
    assert_array_equal(take(z), 7)
    assert not hasattr(z, "__cuda_array_interface__")


def test_what_takes_a_copy_is_refused_without_one(queue):
    z = holding(queue, [1, 2])
    with pytest.raises(ValueError, match="only by a copy"):
        np.asarray(z, copy=False)
    if queue.backend == "cuda":
        with pytest.raises(BufferError, match="takes a copy"):
            np.from_dlpack(z, device="cpu", copy=False)


@pytest.mark.parametrize(("name", "size"), [("bfloat16", 2), ("float8_e4m3fn", 1), ("float8_e5m2", 1)])
def test_without_ml_dtypes_an_element_is_a_record_of_bytes(queue, monkeypatch, name, size):
    monkeypatch.delitem(np.sctypeDict, name, raising=False)  # where ml_dtypes registers it
    z = li.Buffer(queue, 2, name)
    queue.fill(z, b"\x38" * size)
    assert (z.numpy().dtype, z.numpy().tobytes()) == (np.dtype([(name, f"V{size}")]), b"\x38" * 2 * size)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn"])
def test_with_ml_dtypes_an_element_is_a_number(queue, name):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    z = li.Buffer(queue, 2, name)
    queue.copy(z, np.array([1.5, -2], dtype))
    assert z.numpy().dtype == dtype and z.numpy().tolist() == [1.5, -2]
