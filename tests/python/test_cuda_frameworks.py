"""What must hold for every framework on CUDA. Both sides work behind a busy stream, where a missed order gives wrong
numbers and a sync outlasts it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import libinterop as li
import numpy as np
import pytest
from frameworks import CuPy, Torch
from kernels import Kernels
from numpy.testing import assert_array_equal
from small_frameworks import DLPackArray, ExchangeArray, InterfaceArray, SmallFramework

COUNT = 4096
FRAMEWORKS = {"torch": Torch, "cupy": CuPy} | {
    each.__name__: partial(SmallFramework, each) for each in (ExchangeArray, InterfaceArray, DLPackArray)
}


@pytest.fixture(scope="module")
def kernels():
    if not any(device.backend == "cuda" for device in li.devices()):
        pytest.skip("there is no CUDA device")
    return Kernels(li.Device("cuda:0"))


@pytest.fixture(params=FRAMEWORKS.values(), ids=FRAMEWORKS.keys())
def framework(request, kernels):
    return request.param()


@pytest.fixture(params=["borrowed", "own"])
def get_queue(request, framework):
    own = li.Queue("cuda:0")
    return (lambda: own) if request.param == "own" else lambda: li.Queue.borrow(framework.current_stream())


def check_order(framework, queue, kernels):
    for is_warm in (False, True):  # the driver may synchronize to load a kernel
        x, later, z = framework.full(COUNT, 0), framework.full(COUNT, 0), li.Buffer(queue, COUNT)
        with framework.busy_stream() as is_busy:
            framework.fill(x, 3)
            queue.launch(kernels.increment, COUNT - 1, x[1:])
            queue.launch(kernels.twice, COUNT, li.write(z), li.read(x))
            framework.fill(x, 9)
            framework.copy(later, framework.take(z))
            del z  # with the copy still to come
            assert is_busy() or not is_warm or not framework.tells_its_stream, "the host waited for the device"
        assert_array_equal(framework.to_numpy(later), np.r_[6, np.full(COUNT - 1, 8)])


@pytest.mark.parametrize("stream", ["default", "side", "other thread"])
def test_work_is_ordered_with_the_current_stream(framework, get_queue, kernels, stream):
    def check():
        with framework.side_stream() if stream != "default" else nullcontext():
            check_order(framework, get_queue(), kernels)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(check).result() if stream == "other thread" else check()


def test_a_queue_of_one_stream_follows_the_framework_to_another(framework, kernels):
    queue = li.Queue.borrow(framework.current_stream())
    with framework.side_stream():
        check_order(framework, queue, kernels)


def test_nothing_is_copied(framework, get_queue):
    queue, x, seen = get_queue(), framework.full(COUNT, 0), []
    queue.native_command(lambda stream, address: seen.append(address), x)
    z = li.Buffer(queue, COUNT)
    assert seen == [framework.address(x)]
    assert framework.address(framework.take(z)) == z.native(queue) == z.__cuda_array_interface__["data"][0]


def test_a_wrapped_array_is_ordered_at_both_ends(framework, get_queue, kernels):
    queue, x, later = get_queue(), framework.full(COUNT, 0), framework.full(COUNT, 0)
    for is_warm in (False, True):
        with framework.busy_stream() as is_busy:
            framework.fill(x, 3)
            with li.Buffer.wrap(x) as wrapped:
                queue.launch(kernels.increment, COUNT, wrapped)
            framework.copy(later, x)
            assert is_busy() or not is_warm or not framework.tells_its_stream, "the host waited for the device"
        assert_array_equal(framework.to_numpy(later), 4)
    with li.Buffer.wrap(x) as wrapped:
        queue.host_task(lambda contents: np.multiply(contents, 2, out=contents), wrapped)
    assert_array_equal(framework.to_numpy(x), 8)


def test_a_launch_behind_a_host_task_stays_ahead_of_the_framework(framework, get_queue, kernels):
    queue, x, z = get_queue(), framework.full(COUNT, 0), li.Buffer(get_queue(), COUNT)
    for value in (1, 2):
        queue.host_task(lambda contents, value=value: contents.fill(value), z)
        queue.launch(kernels.twice, COUNT, x, z)
        assert_array_equal(framework.to_numpy(x), 2 * value)


def test_arguments_that_overlap(framework, get_queue, kernels):
    x, seen = framework.full(COUNT, 0), framework.full(1, 0)
    get_queue().launch(kernels.write_then_read, 1, x[:10], 3, x[3:], seen)
    assert framework.to_numpy(seen)[0] == 42


def test_an_array_beside_its_own_wrapper_is_refused(framework, get_queue, kernels):
    queue, x = get_queue(), framework.full(8, 1)
    queue.launch(kernels.increment, 8, x)  # from now on launch.c knows the type
    with li.Buffer.wrap(x[2:6]) as wrapped:
        for args in ((wrapped, x[5:]), (x[:3], wrapped), (x, wrapped[3:])):
            with pytest.raises(li.ArgumentError, match="overlaps"):
                queue.launch(kernels.twice, 1, *args)
        queue.launch(kernels.twice, 2, wrapped, x[6:])
        queue.launch(kernels.twice, 2, x[:2], wrapped)
    assert_array_equal(framework.to_numpy(x), [8, 8, 4, 4, 2, 2, 2, 2])


def test_a_stream_has_one_queue(framework):
    with framework.side_stream():
        queue = li.Queue.borrow(framework.current_stream())
        assert li.Queue.borrow(framework.current_stream()) is queue
    assert li.Queue.borrow(framework.current_stream()) is not queue


def test_a_wrong_dtype_is_named(framework, get_queue, kernels):
    x, queue = framework.full(4, 0), get_queue()
    queue.launch(kernels.increment, 4, x)
    with pytest.raises(li.ArgumentError, match=r"args\[0\].*int32, not float32"):
        queue.launch(kernels.coordinates, 4, x)


def test_launches_are_part_of_the_frameworks_graph(framework, get_queue, kernels):
    if not framework.tells_its_stream:
        pytest.skip("needs the framework's stream")
    x, y = framework.full(COUNT, 0), framework.full(COUNT, 0)

    def step():
        queue = get_queue()
        queue.launch(kernels.increment, COUNT, x)
        queue.launch(kernels.saxpy, COUNT, 10, li.read(x), y)

    replay = framework.capture(step)
    assert_array_equal(framework.to_numpy(x), 0)
    for _ in range(3):
        replay()
    assert_array_equal(framework.to_numpy(y), 60)


def test_the_frameworks_graph_keeps_a_buffer(framework, kernels):
    if not framework.tells_its_stream:
        pytest.skip("needs the framework's stream")
    x, y = framework.full(COUNT, 3), framework.full(COUNT, 0)
    framework.copy(y, x)  # loads the framework's kernel

    def step():
        queue = li.Queue.borrow(framework.current_stream())
        queue.launch(kernels.twice, COUNT, li.write(z := li.Buffer(queue, COUNT)), x)
        framework.copy(y, framework.take(z))

    framework.capture(step)()
    assert_array_equal(framework.to_numpy(y), 6)


def test_temporaries_are_given_back(framework, get_queue, kernels):
    queue, before = get_queue(), framework.bytes_in_use()
    for _ in range(50):
        queue.launch(kernels.increment, COUNT, x := framework.full(COUNT, 0))
        framework.to_numpy(x)
    assert framework.bytes_in_use() - before <= 5 * 4 * COUNT


@pytest.mark.parametrize("selector", ["opencl:gpu", "opencl:cpu"])
def test_a_kernel_of_another_backend_updates_the_array(framework, selector):
    if not any(f"{device.backend}:{device.kind}" == selector for device in li.devices()):
        pytest.skip(f"there is no {selector}")
    queue, x = li.Queue(selector), framework.full(COUNT, 0)
    framework.fill(x, 3)
    queue.launch(Kernels(queue).increment, COUNT, x)
    assert_array_equal(framework.to_numpy(x), 4)


def test_a_wrapper_that_is_dropped_orders_the_stream(framework, kernels):
    queue, x = li.Queue("cuda:0"), framework.full(COUNT, 0)
    queue.host_task(lambda: time.sleep(0.1))
    queue.launch(kernels.increment, COUNT, li.Buffer.wrap(x))
    assert_array_equal(framework.to_numpy(x), 1)
