"""dpnp's arrays and queues, where SYCL runs on OpenCL."""

import gc

import libinterop as li
import numpy as np
import pytest
from kernels import Kernels
from numpy.testing import assert_array_equal

dpnp = pytest.importorskip("dpnp")
dpctl = pytest.importorskip("dpctl")
COUNT = 1 << 20


@pytest.fixture(scope="module")
def sycl_queue():
    if not dpctl.get_devices(backend="opencl"):
        pytest.skip("SYCL finds no OpenCL device")
    return dpctl.SyclQueue("opencl")


@pytest.fixture(scope="module")
def borrowed(sycl_queue):
    return li.Queue.borrow(sycl_queue)


@pytest.fixture(scope="module")
def its_kernels(borrowed):
    return Kernels(borrowed)


def address_of(x):
    return x.__sycl_usm_array_interface__["data"][0]


@pytest.mark.parametrize("usm_type", ["device", "shared", "host"])
def test_an_array_is_used_in_place_between_its_other_work(sycl_queue, borrowed, its_kernels, usm_type):
    x = dpnp.ones(COUNT, dtype="float32", sycl_queue=sycl_queue, usm_type=usm_type)
    for _ in range(3):
        x *= 2
        borrowed.launch(its_kernels.increment, COUNT - 1, x[1:])
    assert_array_equal(x.asnumpy(), np.r_[8, np.full(COUNT - 1, 15)])
    with li.Buffer.wrap(x) as wrapped:
        assert wrapped.native(borrowed) == address_of(x)


def test_an_array_travels_to_a_queue_of_another_context(sycl_queue, queue, kernels):
    x = dpnp.zeros(4, dtype="float32", sycl_queue=sycl_queue)
    queue.launch(kernels.step_through, 2, li.read_write(x[::2], strided=True), 2)
    assert_array_equal(x.asnumpy(), [1, 0, 1, 0])


def test_it_takes_a_pointer_buffer_in_place(borrowed, its_kernels):
    z = li.Buffer(borrowed, COUNT, memory="pointer")
    borrowed.fill(z, 1)
    borrowed.launch(its_kernels.increment, COUNT, z)
    x = dpnp.from_dlpack(z)
    assert address_of(x) == z.native(borrowed)
    del z
    gc.collect()
    assert_array_equal((x + 1).asnumpy(), 3)


def test_it_refuses_a_buffer_of_another_context(borrowed):
    other = li.Queue(borrowed.device)
    other.fill(z := li.Buffer(other, COUNT, memory="pointer"), 1)
    with pytest.raises(BufferError):
        dpnp.from_dlpack(z)


def test_a_queue_is_borrowed_once(sycl_queue, borrowed):
    assert li.Queue.borrow(sycl_queue) is borrowed
    assert li.Queue.borrow(dpctl.SyclQueue("opencl")).context is borrowed.context
