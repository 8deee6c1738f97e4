"""Buffers that have an address on OpenCL, and arrays that DLPack says are oneAPI's."""

import ctypes

import libinterop as li
import numpy as np
import pytest
from kernels import Kernels
from numpy.testing import assert_array_equal
from small_frameworks import TENSOR_NAME, Array, Tensor, new_capsule, open_capsule

ONE_API = 14


class OneApiArray(Array):
    """Its device's number is SYCL's, which no OpenCL device need have."""

    def __dlpack_device__(self):
        return ONE_API, 7

    def __dlpack__(self, *, stream, max_version):
        self.tensor.device = self.__dlpack_device__()
        return new_capsule(ctypes.addressof(self.tensor), TENSOR_NAME, None)


@pytest.fixture
def opencl():
    try:
        li.Buffer(queue := li.Queue("opencl"), 1, memory="pointer")
    except li.Error as error:
        pytest.skip(str(error))
    return queue


@pytest.fixture
def z(opencl):
    z = li.Buffer(opencl, 4, memory="pointer")
    opencl.fill(z, 1)
    return z


def tensor_of(capsule):
    return Tensor.from_address(open_capsule(capsule, TENSOR_NAME))


def test_an_address_goes_out_and_comes_back(queue, kernels):
    z, seen = li.Buffer(queue, 4, memory="pointer"), []
    queue.fill(z, 1)
    address = z.native(queue)
    queue.native_command(lambda _, *addresses: seen.extend(addresses), li.read(z[1:]), li.read(z.reshape((2, 2))[1]))
    queue.wait()
    assert seen == [address + 4, address + 8]
    with li.Buffer.borrow(z[1:].native(queue), queue, 2, pointer=True) as middle:
        queue.launch(kernels.increment, 2, middle)
        queue.host_task(lambda values: np.multiply(values, 10, out=values), middle[1:])
    assert_array_equal(z.numpy(), [1, 2, 20, 1])


def test_it_has_an_address_on_opencl_wherever_it_was_made(queue, opencl):
    z = li.Buffer(queue, 2, memory="pointer")
    queue.fill(z, 3)
    with li.Buffer.borrow(z.native(opencl), opencl, 2, pointer=True) as again:
        assert_array_equal(again.numpy(), 3)


def test_an_export_is_in_place_and_waits(opencl, z):
    opencl.launch(Kernels(opencl).increment, 4, z)
    done = opencl.record_event()
    capsule = z[1:].__dlpack__(max_version=(1, 0))
    assert done.query()
    tensor = tensor_of(capsule)
    assert tuple(tensor.device) == z.__dlpack_device__() == (ONE_API, 0)
    assert (tensor.data, tensor.offset, tensor.shape[0]) == (z.native(opencl) + 4, 0, 3)
    assert not hasattr(z, "__cuda_array_interface__")
    assert_array_equal(np.from_dlpack(z, device="cpu"), 2)


def test_an_exported_copy_has_an_address_too(opencl, z):
    capsule = z.__dlpack__(max_version=(1, 0), copy=True)
    opencl.fill(z, 2)
    with li.Buffer.borrow(tensor_of(capsule).data, opencl, 4, pointer=True) as copy:
        assert_array_equal(copy.numpy(), 1)
    with pytest.raises(BufferError, match="not to DLPack's device"):
        z.__dlpack__(dl_device=(ONE_API, 99))


def test_an_opencl_queue_takes_a_oneapi_array_of_its_context(opencl, z):
    kernels, x = Kernels(opencl), OneApiArray(z.native(opencl), 4)
    opencl.launch(kernels.twice, 2, x[2:], li.read(x[:2]))
    opencl.fill(x[:1], 5)
    assert_array_equal(z.numpy(), [5, 1, 2, 2])
    with pytest.raises(li.Error, match=r"args\[0\].*out of range"):
        opencl.launch(kernels.increment, 4, OneApiArray(x.address, 1 << 20))
