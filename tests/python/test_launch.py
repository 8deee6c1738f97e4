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


def test_a_pointer_to_uint16_takes_bfloat16(queue, kernels):
    x, y = li.Buffer(queue, 1, "bfloat16"), np.zeros(1, np.float32)
    queue.fill(x, 2)  # which has the same bits as a half
    queue.launch(kernels.widen, 1, y, x)
    assert y[0] == 2


def test_a_number_is_rounded_for_a_float(launch, kernels):
    for number in (0.1, 2**24 + 1):
        launch(kernels.saxpy, 1, number, np.ones(1, np.float32), y := np.zeros(1, np.float32))
        assert y[0] == np.float32(number) and float(y[0]) != number


def test_a_vector_and_a_raw_pointer_are_passed_by_value(queue, kernels):
    z = li.Buffer(queue, 1)
    x = li.value(np.uint64(z.native(queue))) if queue.backend == "cuda" else z
    queue.launch(kernels.second_lane, 1, x, li.value(np.float32([3, 4])))
    queue.wait()
    assert z.numpy()[0] == 4
    with pytest.raises(li.ArgumentError, match=r"args\[1\].*8 bytes, not 4"):
        queue.launch(kernels.second_lane, 1, z, li.value(np.float32(3)))


def test_the_size_isnt_compared_with_the_arrays(launch, kernels):
    launch(kernels.is_null, 64, out := np.zeros(1, np.int32), None)
    assert out[0] == 1


# A map that reads refuses only the commands that write. launch.c declines a list, which so takes the other path.
@pytest.mark.parametrize("size", [4, [4]])
def test_a_bare_argument_for_a_const_pointer_is_only_read(queue, kernels, size):
    x, y = li.Buffer(queue, 4), li.Buffer(queue, 4)
    queue.fill(x, 1)
    with x.map("r"):
        queue.launch(kernels.twice, size, y, x)
        for args in ((x, y), (y, li.read_write(x)), (y, li.write(x))):
            with pytest.raises(li.Error, match="map"):
                queue.launch(kernels.twice, size, *args)
    assert_array_equal(y.numpy(), 2)


@pytest.mark.parametrize("form", [np.asarray, li.Buffer.wrap])
def test_what_a_const_pointer_reads_cant_be_discarded(queue, kernels, form):
    x, y = np.ones(4, np.float32), np.zeros(4, np.float32)
    with pytest.raises(li.ArgumentError, match=r"args\[1\].*can't be discarded"):
        queue.launch(kernels.twice, 4, form(y), li.write(form(x), discard=True))
    assert_array_equal([x, y], [[1] * 4, [0] * 4])


def test_a_write_keeps_what_it_doesnt_touch(queue, kernels):
    y = np.full(4, 7, np.float32)
    queue.launch(kernels.twice, 2, li.write(y), np.ones(2, np.float32))
    assert_array_equal(y, [2, 2, 7, 7])


def test_only_a_type_that_the_source_tells_is_checked(queue):
    source = """
    #if defined(NEVER)
    typedef int16_t chosen;
    INTEROP_KERNEL void by_if(INTEROP_GLOBAL int16_t *x, int16_t a) { *x = a; }
    #else
    typedef int32_t chosen;
    INTEROP_KERNEL void by_if(INTEROP_GLOBAL int32_t *x, int32_t a) { *x = a; }
    #endif
    #define WRITE(name) INTEROP_KERNEL void name(INTEROP_GLOBAL int32_t *x, int32_t a) { *x = a; }
    WRITE(by_macro)
    INTEROP_KERNEL void type_by_if(INTEROP_GLOBAL chosen *x, chosen a) { *x = a; }
    INTEROP_KERNEL void type_by_option(INTEROP_GLOBAL whole *x, whole a) { *x = a; }"""
    program = li.Program(queue, source, options="-Dwhole=int32_t")
    known = program.kernel("type_by_option")
    for kernel in (*map(program.kernel, ("by_if", "by_macro", "type_by_if")), li.Kernel.borrow(known.native, program)):
        queue.launch(kernel, 1, x := np.zeros(1, np.float32), np.int32(5))
        assert x.view(np.int32)[0] == 5
        with pytest.raises(li.ArgumentError, match=r"args\[1\].*NumPy scalar"):
            queue.launch(kernel, 1, x, 5)
    assert known.parameter_types == ("int32_t*", "int32_t")


def test_a_read_only_array_is_only_read(launch, kernels):
    x, y = np.ones(4, np.float32), np.zeros(4, np.float32)
    x.flags.writeable = False
    launch(kernels.twice, 4, y, x)
    assert_array_equal(y, 2)
    with pytest.raises(li.ArgumentError, match=r"args\[0\].*read-only"):
        launch(kernels.twice, 4, x, y)
    launch(kernels.write_then_read, 1, y, 0, li.read(x), seen := np.zeros(1, np.float32))
    assert seen[0] == 1


def test_local_memory_of_cuda_c_has_no_parameter(launch, queue):
    if queue.backend != "cuda":
        pytest.skip("needs a CUDA queue")
    source = 'extern "C" __global__ void put(float *x, float a, int b) { x[0] = a + b; }'
    x = np.zeros(1, np.float32)
    launch(li.Program(queue, source, format="CUDA C").kernel("put"), 1, x, li.local(64), 2, 3)
    assert x[0] == 5


def test_a_templates_types_are_unknown(queue):
    if queue.backend != "cuda" or "double" in queue.device.name:
        pytest.skip("needs an NVIDIA GPU")
    source = "template <class T> __global__ void put(T *x, T a) { *x = a; } template __global__ void put(int *, int);"
    put, x = li.Program(queue, source, format="cuda_c").kernel("put<int>"), np.zeros(1, np.int32)
    with pytest.raises(li.ArgumentError):
        queue.launch(put, 1, x, 7)
    queue.launch(put, 1, x.view(np.float32), np.int32(7))
    assert x[0] == 7


def test_a_pointer_to_const_pointers_is_written(queue):
    if queue.backend != "cuda":
        pytest.skip("needs a CUDA queue")
    source = 'extern "C" __global__ void clear(const float **table) { *table = 0; }'
    program, table = li.Program(queue, source, format="cuda_c"), np.ones(1, np.uint64)
    queue.launch(program.kernel("clear"), 1, table)
    assert table[0] == 0
