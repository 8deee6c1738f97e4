"""When a launch on a device's array waits, and what it is ordered with. The CUDA double can hold any stream up."""

import time
from contextlib import contextmanager

import libinterop as li
import pytest
from kernels import Kernels
from numpy.testing import assert_array_equal
from small_frameworks import DLPackArray, ExchangeArray, InterfaceArray, SmallFramework, state

COUNT = 16


class StreamlessArray(InterfaceArray):
    is_read_only = False

    @property
    def __cuda_array_interface__(self):
        return super().__cuda_array_interface__ | {"stream": None, "data": (self.address, self.is_read_only)}


class ReadOnlyStreamlessArray(StreamlessArray):
    is_read_only = True


class ReadOnlyDLPackArray(DLPackArray):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.tensor.flags = 1


@pytest.fixture(scope="module")
def kernels():
    SmallFramework(ExchangeArray)  # skips without the double
    return Kernels(li.Device("cuda:0"))


@pytest.fixture
def queue(kernels):
    return li.Queue("cuda:0")


@contextmanager
def busy(framework, queue):
    before, state.stream = state.stream, queue.native
    with framework.busy_stream() as is_busy:
        state.stream = before
        yield is_busy


@pytest.mark.parametrize(
    ("kind", "waits"),
    [(DLPackArray, True), (StreamlessArray, True), (ReadOnlyDLPackArray, False), (ReadOnlyStreamlessArray, False)],
)
def test_with_an_unknown_stream_a_launch_waits_unless_the_array_is_read_only(queue, kernels, kind, waits):
    framework, z = SmallFramework(kind), li.Buffer(queue, COUNT)
    framework.tells_its_stream = not waits
    x = framework.full(COUNT, 0)
    with framework.busy_stream() as is_busy:  # the legacy stream
        framework.fill(x, 3)
        queue.launch(kernels.twice, COUNT, z, x)
        assert is_busy() != waits
    assert_array_equal(z.numpy(), 6)


@pytest.mark.parametrize("kind", [ExchangeArray, InterfaceArray])
def test_the_frameworks_later_write_waits_for_a_kernel_that_only_reads(queue, kernels, kind):
    framework, z = SmallFramework(kind), li.Buffer(queue, COUNT)
    for size in ([COUNT], COUNT):  # both paths
        x = framework.full(COUNT, 3)
        with busy(framework, queue) as is_busy:
            queue.launch(kernels.twice, size, z, x)
            framework.fill(x, 9)
            time.sleep(0.01)  # in which a fill that isn't ordered would run
            assert is_busy()
        assert_array_equal(z.numpy(), 6)


def test_closing_orders_the_stream_that_was_current_at_the_wrap(queue, kernels):
    framework = SmallFramework(ExchangeArray)
    x, later = framework.full(COUNT, 0), framework.full(COUNT, 0)
    with framework.side_stream():
        wrapped, at_the_wrap = li.Buffer.wrap(x), state.stream
        with busy(framework, queue) as is_busy:
            queue.launch(kernels.increment, COUNT, wrapped)
            state.stream = 0
            wrapped.close()
            state.stream = at_the_wrap
            framework.copy(later, x)
            time.sleep(0.01)
            assert is_busy()
        assert_array_equal(framework.to_numpy(later), 1)


def test_a_buffers_next_use_follows_work_on_the_stream_of_its_interface(queue, kernels):
    framework, z, other = SmallFramework(InterfaceArray), li.Buffer(queue, COUNT), li.Queue("cuda:0")
    queue.fill(z, 0)
    interface = z.__cuda_array_interface__
    with framework.side_stream():
        state.stream = interface["stream"]
        with framework.busy_stream():
            framework.fill(InterfaceArray(interface["data"][0], COUNT), 3)
            other.launch(kernels.increment, COUNT, z)
            assert not other.record_event().wait(0.01)
    assert_array_equal(z.numpy(), 4)
