"""Events, callbacks and recordings."""

import gc
import threading
import time
import traceback
import weakref

import libinterop as li
import numpy as np
import pytest
from frameworks import find_double
from numpy.testing import assert_array_equal


@pytest.fixture
def z(queue):
    queue.fill(buffer := li.Buffer(queue, (2, 2)), 1)
    return buffer


def test_an_event_is_finished_after_the_work_before_it(queue, gate):
    order, other = [], li.Queue()
    queue.host_task(lambda: (gate.wait(), order.append("first")))
    event = queue.record_event()
    other.depend_on(event)
    other.host_task(lambda: order.append("second"))
    assert (event.query(), event.wait(0), event.wait(0.06)) == (False, False, False)
    gate.set()
    other.wait()
    assert (order, event.query(), event.wait()) == (["first", "second"], True, True)
    assert li.Event.borrow(event.native, queue).wait()


def test_profiling_events_give_seconds(kernels):
    queue = li.Queue(profiling=True)
    start = queue.record_event()
    queue.launch(kernels.increment, 1000, np.zeros(1000, np.float32))
    end = queue.record_event()
    assert start.seconds_until(end) == -end.seconds_until(start) > 0


def test_a_host_task_gets_arrays_between_kernels(queue, kernels, z):
    out, seen = li.Buffer(queue, 2), []

    def add_rows(total, matrix):
        seen.append((threading.current_thread() is threading.main_thread(), matrix.flags.writeable))
        total[:] = matrix.sum(axis=1)

    queue.launch(kernels.increment, 4, z)
    queue.host_task(add_rows, li.write(out, discard=True), li.read(z))
    queue.launch(kernels.increment, 2, out)
    assert_array_equal(out.numpy(), 5)
    assert seen == [(False, False)]


def test_a_host_task_outlives_its_buffers_and_then_lets_go(queue, z, gate):
    class Task:
        def __call__(self, row):
            seen.append(row.tolist())

    seen, task = [], Task()
    alive = weakref.ref(task)
    queue.host_task(gate.wait)
    queue.host_task(task, z[1])
    z.close()
    del task
    gate.set()
    queue.wait()
    queue.wait()
    assert (seen, alive()) == ([[1, 1]], None)


def test_a_host_task_submits_but_cant_wait(queue, kernels, z):
    queue.host_task(lambda: queue.launch(kernels.increment, 4, z))
    queue.wait()
    assert_array_equal(z.numpy(), 2)
    x = np.zeros(1, np.float32)
    wrapped, event = li.Buffer.wrap(x.copy()), queue.record_event()
    on_arrays = [lambda: queue.launch(kernels.increment, 1, x), lambda: queue.copy(x, z[0][:1])]
    for waits in (queue.wait, queue.flush, event.wait, z.numpy, z.map().__enter__, wrapped.close, *on_arrays):
        queue.host_task(waits)
        with pytest.raises(li.Error, match=r"callback|host task"):
            queue.wait()
        queue.clear_error()


@pytest.mark.parametrize("kind", ["host_task", "native_command"])
@pytest.mark.parametrize("exception", [KeyError("gone \0 \udc80"), SystemExit(3), StopIteration()])
def test_an_exception_comes_out_of_the_wait(queue, kernels, z, kind, exception):
    def fail(*arguments):
        raise exception

    with pytest.raises(type(exception)) as caught:
        getattr(queue, kind)(fail, z)
        queue.wait()
    assert caught.value is exception
    assert traceback.extract_tb(caught.tb)[-1].name == "fail"
    other = li.Queue()
    submissions = [lambda: queue.launch(kernels.increment, 4, z), lambda: queue.fill(z, 0)]
    readers = [z.numpy, z.map("r").__enter__, lambda: other.copy(np.zeros((2, 2), np.float32), z)]
    for call in submissions + readers:
        with pytest.raises(type(exception)) as caught:
            call()
        assert caught.value is exception
    del caught
    queue.clear_error()
    gc.collect()
    with pytest.raises(li.Error, match=type(exception).__name__):
        z.numpy()
    queue.fill(z, 7)
    assert_array_equal(z.numpy(), 7)


def test_a_native_command_gets_handles(queue, z):
    seen = []
    queue.native_command(lambda *handles: seen.append(handles), li.read(z))
    queue.wait()
    assert seen == [(queue.native, z.native(queue))]


def test_a_queue_is_borrowed_once(queue):
    assert li.Queue.borrow(queue.native, queue.device) is queue
    assert li.Queue.borrow(queue) is queue
    if queue.backend == "cuda":
        assert queue.__cuda_stream__() == (0, queue.native)
    else:
        assert not hasattr(queue, "__cuda_stream__")


def test_a_recording_runs_only_when_it_is_replayed(queue, kernels, z):
    y = li.Buffer(queue, (2, 2))
    with queue.record() as graph:
        queue.fill(y, 10)
        queue.launch(kernels.saxpy, 4, 2, li.read(y), z)
        with pytest.raises(li.Error, match="recording"):
            queue.replay(graph)
    assert_array_equal(z.numpy(), 1)
    del y
    for target in (queue, li.Queue(), queue):
        target.replay(graph)
    assert_array_equal(z.numpy(), 61)
    assert graph.is_native == (queue.backend == "cuda")


def test_a_recording_by_buffers_keeps_the_order_of_each_buffer(queue, kernels, z):
    y = li.Buffer(queue, (2, 2))
    with queue.record(by_buffers=True) as graph:
        queue.fill(y[0], 10)
        queue.fill(y[1], 20)
        queue.launch(kernels.saxpy, 4, 2, li.read(y), z)
    queue.replay(graph)
    assert_array_equal(z.numpy(), [[21, 21], [41, 41]])


@pytest.mark.skipif(not find_double(), reason="needs the CUDA double, which runs a graph's later branches first")
@pytest.mark.parametrize(("by_buffers", "last"), [(False, 2), (True, 1)])
def test_only_a_recording_by_buffers_has_branches(queue, z, by_buffers, last):
    one, other = (li.Buffer.borrow(z.native(queue), queue, 4) for _ in range(2))  # which hides their conflict
    with queue.record(by_buffers=by_buffers) as graph:
        queue.fill(one, 1)
        queue.fill(other, 2)
    queue.replay(graph)
    assert_array_equal(other.numpy(), last)


def test_a_recording_takes_a_null_pointer_and_a_native_command(queue, kernels):
    out, seen = li.Buffer(queue, 1, "int32"), []
    with queue.record() as graph:
        queue.launch(kernels.is_null, 1, out, None)
        queue.native_command(lambda *handles: seen.append(handles[1]), li.read(out))
    queue.replay(graph)
    assert (out.numpy()[0], queue.wait(), seen) == (1, None, [out.native(queue)])


def test_an_exception_ends_a_recording(queue, kernels, z):
    with pytest.raises(li.Error, match=r"args\[0\].*Buffer.wrap"), queue.record() as graph:
        queue.launch(kernels.increment, 4, z)
        queue.launch(kernels.increment, 4, np.zeros(4, np.float32))
    with pytest.raises(li.Error, match="failed"):
        queue.replay(graph)
    queue.launch(kernels.increment, 4, z)
    assert_array_equal(z.numpy(), 2)


def test_a_recording_doesnt_take_an_earlier_tasks_commands(queue, kernels, z):
    queue.host_task(lambda: (time.sleep(0.1), queue.launch(kernels.increment, 4, z)))
    with queue.record() as graph:
        other = li.Queue()
        other.host_task(lambda: queue.launch(kernels.increment, 4, z))
        with pytest.raises(li.Error, match="recording"):
            other.wait()
    assert_array_equal(z.numpy(), 2)
    queue.replay(graph)
    assert_array_equal(z.numpy(), 2)


def test_a_function_that_calling_doesnt_run_is_refused(queue):
    async def coroutine(): ...

    def generator():
        yield

    for function in (coroutine, generator, None):
        with pytest.raises(li.ArgumentError, match="function"):
            queue.host_task(function)
