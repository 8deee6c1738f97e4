"""Arrays in the host's memory, bare and wrapped."""

import array
import ctypes
import mmap
import weakref
from functools import partial

import libinterop as li
import numpy as np
import pytest
from frameworks import import_framework
from numpy.testing import assert_array_equal


def numbers(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


class OnlyDLPack:
    def __init__(self, inner):
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


class OnlyOldDLPack:
    def __init__(self, inner):
        self.__dlpack__, self.__dlpack_device__ = lambda stream: inner.__dlpack__(), inner.__dlpack_device__


@pytest.mark.parametrize(
    "make",
    [
        lambda: array.array("f", [0] * 4),
        lambda: (ctypes.c_float * 4)(),
        lambda: memoryview(mmap.mmap(-1, 16)).cast("f"),
    ],
)
def test_the_buffer_protocol(queue, kernels, make):
    queue.launch(kernels.increment, 4, x := make())
    assert list(x) == [1] * 4


@pytest.mark.parametrize("protocol", [OnlyDLPack, OnlyOldDLPack])
def test_dlpack(queue, kernels, protocol):
    x = numbers(6)
    queue.launch(kernels.increment, 4, protocol(x[1:5]))
    assert_array_equal(x, [0, 2, 3, 4, 5, 5])


@pytest.mark.parametrize("cut", [lambda a: a.T, lambda a: a[:, 1], lambda a: a[::-1], lambda a: a[:, :2]])
def test_an_array_that_isnt_contiguous_is_refused(queue, kernels, cut):
    with pytest.raises(li.ArgumentError, match=r"args\[2\].*contiguous"):
        queue.launch(kernels.saxpy, 1, 1, numbers(4), cut(numbers(4, 4)))
    with pytest.raises(li.ArgumentError, match="contiguous"):
        li.Buffer.wrap(cut(numbers(4, 4)))


def test_strided_arrays_leave_their_gaps_alone(queue, kernels):
    matrix = np.zeros((5, 3), np.float32)
    with li.Buffer.wrap(matrix[::-1, 1], strided=True) as column:
        queue.launch(kernels.step_through, 4, column, 3)
        queue.wait()
        matrix[:, 0] = 7
        assert_array_equal(column.numpy(), [0, 1, 1, 1, 1])
    queue.launch(kernels.step_through, 5, li.read_write(matrix[:, 2], strided=True), 3)
    assert_array_equal(matrix.T, [[7] * 5, [1, 1, 1, 1, 0], [1] * 5])


@pytest.mark.parametrize("dtype", [object, ">f4"])
def test_elements_that_a_device_cant_read_are_refused(queue, kernels, dtype):
    with pytest.raises(li.ArgumentError, match=r"args\[0\].*dtype"):
        queue.launch(kernels.increment, 1, np.zeros(4, dtype))


@pytest.mark.parametrize("distance", [0, 1024])
def test_arguments_that_overlap_are_one_memory(queue, kernels, distance):
    x, seen = numbers(4096), np.zeros(1, np.float32)
    queue.launch(kernels.write_then_read, 1, x[: distance + 9], distance, x[distance:], seen)
    expected = numbers(4096)
    expected[distance] = 42
    assert seen[0] == 42
    assert_array_equal(x, expected)


def test_on_opencl_a_written_overlap_must_be_aligned(queue, kernels):
    if queue.device.backend != "opencl" or queue.device.view_alignment <= 4:
        pytest.skip("the device takes a view at any float")
    x = numbers(64)
    with pytest.raises(li.ArgumentError, match="alignment"):
        queue.launch(kernels.twice, 8, x, li.read(x[1:]))
    assert_array_equal(x, numbers(64))


def test_discard_doesnt_lose_what_another_argument_reads(queue, kernels):
    x = numbers(8)
    queue.launch(kernels.twice, 8, li.write(x, discard=True), li.read(x))
    assert_array_equal(x, 2 * numbers(8))


def test_interleaved_arguments_dont_overlap(queue, kernels):
    matrix, seen = numbers(4, 2), np.zeros(1, np.float32)
    left, right = (li.read_write(matrix[:, i], strided=True) for i in (0, 1))
    queue.launch(kernels.write_then_read, 1, left, 2, right, seen)
    assert seen[0] == 1
    assert_array_equal(matrix.ravel(), [0, 1, 42, 3, 4, 5, 6, 7])


def test_an_array_beside_its_own_wrapper_is_refused(queue, kernels):
    x = numbers(8)
    with li.Buffer.wrap(x) as wrapped, pytest.raises(li.ArgumentError, match=r"args\[1\].*overlaps.*args\[0\]"):
        queue.launch(kernels.twice, 4, wrapped, x[4:])


@pytest.mark.parametrize("passed", [lambda each: each, li.read_write, lambda each: each[:4]])
def test_two_wrappers_of_one_array_are_refused(queue, kernels, passed):
    x = numbers(8)
    refused = pytest.raises(li.ArgumentError, match=r"args\[1\].*overlaps.*args\[0\]")
    with li.Buffer.wrap(x) as first, li.Buffer.wrap(x[2:]) as second, refused:
        queue.launch(kernels.twice, 4, passed(first), passed(second))
    assert_array_equal(x, numbers(8))


def test_two_wrappers_are_refused_by_every_command_that_has_both(queue):
    x = numbers(8)
    with li.Buffer.wrap(x) as first, li.Buffer.wrap(x) as second:
        for command in (queue.copy, partial(queue.host_task, print), partial(queue.native_command, print)):
            with pytest.raises(li.ArgumentError, match="overlaps"):
                command(first, second)
        assert_array_equal(first.numpy(), second.numpy())


def test_a_wrapped_array_is_asynchronous(queue, kernels, gate):
    x = numbers(8)
    with li.Buffer.wrap(x) as wrapped:
        queue.host_task(gate.wait)
        queue.launch(kernels.increment, 8, wrapped)
        assert not gate.is_set()
        gate.set()
    assert_array_equal(x, numbers(8) + 1)


def test_the_result_comes_home_although_parts_are_held(queue, kernels):
    x = numbers(8)
    with li.Buffer.wrap(x) as wrapped:
        half = wrapped[4:]
        with queue.record() as graph:
            queue.launch(kernels.increment, 4, half)
        queue.replay(graph)
    assert_array_equal(x, [0, 1, 2, 3, 5, 6, 7, 8])
    for late in (lambda: queue.launch(kernels.increment, 4, half), lambda: queue.replay(graph), wrapped.numpy):
        with pytest.raises(li.Error, match="closed"):
            late()


def test_a_failure_comes_out_of_the_with_block(queue):
    with pytest.raises(ZeroDivisionError), li.Buffer.wrap(numbers(8)) as wrapped:
        queue.host_task(lambda x: 1 / 0, wrapped)


def test_an_array_is_held_only_while_it_is_needed(queue, kernels):
    x, y = numbers(8), numbers(8)
    alive = [weakref.ref(x), weakref.ref(y)]
    with li.Buffer.wrap(x) as wrapped:
        del x
        queue.launch(kernels.saxpy, 8, 1, y, wrapped)
        del y
        assert_array_equal(wrapped.numpy(), 2 * numbers(8))
    queue.wait()
    assert [each() is None for each in alive] == [True, True]


def test_jax_arrays_are_only_read(queue, kernels):
    jnp = import_framework("jax.numpy")
    x, y = jnp.arange(1000, dtype=jnp.float32) + 1, np.zeros(1000, np.float32)
    queue.launch(kernels.twice, 1000, y, x)
    assert_array_equal(y, 2 * numbers(1000) + 2)
    for form in (x, li.write(x), li.Buffer.wrap(x)):
        with pytest.raises(li.ArgumentError, match=r"args\[0\].*read-only"):
            queue.launch(kernels.increment, 1000, form)


def test_jax_takes_a_buffer(queue):
    jax = import_framework("jax")
    if queue.backend == "cuda" and jax.default_backend() == "cpu":
        pytest.skip("this JAX has no GPU")
    z = li.Buffer(queue, (2, 3))
    queue.fill(z, 4)
    assert float(jax.numpy.from_dlpack(z).sum()) == 24


def test_torch_tensors_on_the_cpu(queue, kernels):
    torch = import_framework("torch")
    x, y = torch.nn.Parameter(torch.ones(2, 4)), torch.ones(2, 4)
    for _ in range(2):
        queue.launch(kernels.saxpy, 8, 2, li.read(x), y)
    assert y.eq(5).all()
    negated = torch.ones(1, dtype=torch.complex64).conj().imag
    for wrong in (negated, y.T, y.bfloat16(), y.to_sparse(), y.to("meta")):
        with pytest.raises(li.ArgumentError, match=r"args\[0\]"):
            queue.launch(kernels.increment, 1, wrong)


@pytest.mark.parametrize("cut", [lambda whole: whole.reshape((2, -1)), lambda whole: whole[:]])
def test_closing_a_part_brings_it_home(queue, kernels, cut):
    x, y = numbers(8), numbers(8)
    for values, whole in ((x, None), (y, li.Buffer.wrap(y))):
        with cut(whole or li.Buffer.wrap(values)) as part:
            queue.launch(kernels.increment, 8, part)
        assert_array_equal(values, numbers(8) + 1)
