"""Ranges and arguments. Launches on Buffers and on bare arrays take different paths, so most cases run on both."""

import ctypes
from contextlib import ExitStack

import libinterop as li
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.fixture(params=["bare", "wrapped"])
def launch(request, queue):
    def run(kernel, size, *args, **options):
        with ExitStack() as stack:
            if request.param == "wrapped":
                is_array = [isinstance(a, np.ndarray) and a.ndim > 0 for a in args]
                args = [stack.enter_context(li.Buffer.wrap(a)) if w else a for a, w in zip(args, is_array, strict=True)]
            queue.launch(kernel, size, *args, **options)

    return run


@pytest.mark.parametrize("size", [7, (7,), (3, 2), (4, 3, 2), [4, 3, 2], np.int64(7), np.array([3, 2])])
def test_ranges_have_one_to_three_dimensions(launch, kernels, size):
    shape = (*np.atleast_1d(size), 1, 1)[:3][::-1]
    out = np.zeros(shape, np.int32)
    launch(kernels.coordinates, size, out)
    z, y, x = np.indices(shape)
    assert_array_equal(out, 100 * z + 10 * y + x)


def test_groups_and_local_memory(launch, kernels):
    x = np.arange(8, dtype=np.float32)
    launch(kernels.reverse_groups, 8, x, li.local(16), group=4)
    assert_array_equal(x, [3, 2, 1, 0, 7, 6, 5, 4])


@pytest.mark.parametrize(
    "values",
    [
        (-128, 65535, -(2**31), 2**63 - 1, 2.5),
        (127, 0, 2**31 - 1, 2**64 - 1, 3),
        (True, 1, 2, 3, -0.25),
        (np.int8(-5), np.uint16(40000), np.int32(-7), np.uint64(2**40), np.float32(1.5)),
        (np.uint8(5), np.int16(6), np.uint32(7), np.int64(8), np.array(1.5, np.float32)),
    ],
)
def test_numbers_become_the_parameters_type(launch, kernels, values):
    out = np.zeros(5, np.int64)
    launch(kernels.scalars, 1, out, *values)
    assert [int(out[0]), int(out[1]), int(out[2]), int(out[3]) % 2**64, out[4] / 4] == [*values]


@pytest.mark.parametrize(
    ("index", "value"),
    [
        (1, 128),
        (1, -129),
        (1, np.uint8(200)),
        (2, -1),
        (2, 65536),
        (2, np.int16(-1)),
        (3, 2**31),
        (3, 1.0),
        (3, np.float32(1)),
        (3, np.int64(1)),
        (3, "1"),
        (3, None),
        (3, np.zeros(1, np.int32)),
        (3, li.local(4)),
        (3, li.value(b"12345678")),
        (4, 2**64),
        (4, -1),
        (5, 1e300),
        (5, 10**400),
        (5, 1j),
        (5, np.float64(1)),
        (5, np.int32(1)),
        (0, 5),
        (0, np.int64(5)),
        (0, np.zeros(5, np.float64)),
        (0, np.zeros(10, np.int32)),
        (0, np.zeros(5, np.uint64)),
        (0, [0] * 5),
        (0, li.local(40)),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_wrong_argument_is_named_and_changes_nothing(launch, queue, kernels, index, value):
    args = [np.zeros(5, np.int64), 1, 2, 3, 4, 5.0]
    out, args[index] = args[0], value
    with pytest.raises(li.ArgumentError, match=rf"args\[{index}\]"):
        launch(kernels.scalars, 1, *args)
    queue.wait()
    assert not out.any()


def test_a_wrong_count_shows_the_signature(launch, kernels):
    with pytest.raises(li.ArgumentError, match=r"saxpy\(float, const float\*, float\*\) takes 3 arguments, not 2"):
        launch(kernels.saxpy, 1, 2.0, np.zeros(1, np.float32))


@pytest.mark.parametrize(
    ("size", "group", "message"),
    [
        (-1, None, "size"),
        (4.0, None, "size"),
        ((), None, "one to three"),
        ((1, 1, 1, 1), None, "one to three"),
        (2**70, None, "size"),
        ((2, 2), 2, "as many dimensions"),
        (4, 3, "divide"),
    ],
)
def test_a_wrong_range_is_refused(launch, kernels, size, group, message):
    with pytest.raises(li.ArgumentError, match=message):
        launch(kernels.increment, size, np.zeros(4, np.float32), group=group)


class Affine(ctypes.Structure):
    _fields_ = (("scale", ctypes.c_float), ("shift", ctypes.c_int32))


RECORD = np.array((2, 3), [("scale", "f4"), ("shift", "i4")])


@pytest.mark.parametrize("form", [Affine(2, 3), RECORD[()], RECORD.tobytes(), li.value(RECORD)], ids=type)
def test_a_struct_is_passed_by_value(launch, kernels, form):
    x = np.ones(4, np.float32)
    launch(kernels.transform, 4, x, form)
    assert_array_equal(x, 5)


def test_some_pointers_take_other_dtypes(launch, queue):
    source = """
    typedef struct { float a, b; } pair;
    INTEROP_KERNEL void firsts(INTEROP_GLOBAL float *out, INTEROP_GLOBAL const void *anything,
                               INTEROP_GLOBAL const pair *pairs, INTEROP_GLOBAL const uint8_t *flags,
                               INTEROP_GLOBAL const interop_float2 *vectors) {
      out[0] = *(INTEROP_GLOBAL const int16_t *)anything, out[1] = pairs->b, out[2] = *flags, out[3] = vectors->y;
    }"""
    firsts = li.Program(queue, source).kernel("firsts")
    others = [np.array([7], np.int16), np.array([0, 8], np.float32), np.array([True])]
    for vectors in (np.array([1, 9], np.float32), np.array([1 + 9j], np.complex64)):
        out = np.zeros(4, np.float32)
        launch(firsts, 1, out, *others, vectors)
        assert_array_equal(out, [7, 8, 1, 9])
    with pytest.raises(li.ArgumentError, match=r"args\[4\]"):
        launch(firsts, 1, out, *others, np.zeros(2, np.float64))


def test_none_and_an_empty_array_are_null_pointers(launch, kernels):
    for x, expected in ((None, 1), (np.ones(1, np.float32), 0), (np.ones(0, np.float32), 1)):
        out = np.full(1, -1, np.int32)
        launch(kernels.is_null, 1, out, x)
        assert out[0] == expected


def test_halves_are_passed_as_the_dialect_stores_them(launch, kernels):
    y = np.zeros(3, np.float32)
    launch(kernels.widen, 3, y, np.array([0.5, -2, 1024], np.float16))
    assert_array_equal(y, [0.5, -2, 1024])


def test_a_read_only_array_is_only_read(launch, kernels):
    x, y = np.ones(4, np.float32), np.zeros(4, np.float32)
    x.flags.writeable = False
    launch(kernels.twice, 4, y, x)
    assert_array_equal(y, 2)
    with pytest.raises(li.ArgumentError, match=r"args\[0\].*read-only"):
        launch(kernels.twice, 4, x, y)


def test_local_memory_of_cuda_c_has_no_parameter(launch, queue):
    if queue.backend != "cuda":
        pytest.skip("needs a CUDA queue")
    source = 'extern "C" __global__ void put(float *x, float a, int b) { x[0] = a + b; }'
    x = np.zeros(1, np.float32)
    launch(li.Program(queue, source, format="CUDA C").kernel("put"), 1, x, li.local(64), 2, 3)
    assert x[0] == 5
