"""What closing and dropping an object do."""

import threading
import weakref

import libinterop as li
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.fixture
def x():
    return np.zeros(4, np.float32)


def test_dropping_a_queue_waits_for_its_host_tasks(gate, must_wait):
    queue = li.Queue()
    queue.host_task(gate.wait)
    with must_wait():
        del queue


def test_dropping_a_wrapper_waits_for_its_commands(queue, kernels, gate, must_wait, x):
    wrapped = li.Buffer.wrap(x)
    queue.host_task(gate.wait)
    queue.launch(kernels.increment, 4, wrapped)
    with must_wait():
        del wrapped
    assert_array_equal(x, 1)


def test_dropping_a_wrapper_waits_for_a_task_that_has_begun(queue, gate, must_wait, x):
    wrapped, has_begun = li.Buffer.wrap(x), threading.Event()
    queue.host_task(lambda contents: (has_begun.set(), gate.wait(), contents.fill(1)), wrapped)
    has_begun.wait()
    with must_wait():
        del wrapped
    assert_array_equal(x, 1)


def test_an_array_that_leaves_its_task_keeps_its_memory(queue):
    kept, x = [], np.ones(4, np.float32)
    alive = weakref.ref(x)
    queue.host_task(kept.append, li.Buffer.wrap(x))
    del x
    queue.wait()
    assert alive() is not None
    kept.clear()
    queue.wait()
    assert alive() is None


@pytest.mark.filterwarnings("error")
def test_dropping_a_wrapper_raises_nothing(queue, x):
    queue.host_task(lambda contents: 1 / 0, li.Buffer.wrap(x))
    with pytest.raises(ZeroDivisionError):
        queue.wait()


def test_a_graph_counts_as_a_reference_to_a_wrapper(queue, kernels, gate, must_wait, x):
    with queue.record() as graph:
        queue.launch(kernels.increment, 4, li.Buffer.wrap(x))
    queue.replay(graph)
    queue.host_task(gate.wait)
    queue.replay(graph)
    with must_wait():
        del graph
    assert_array_equal(x, 2)


def test_closing_a_region_brings_home_only_its_own_bytes(queue, kernels, gate, x):
    held = li.Queue()
    with li.Buffer.wrap(x) as wrapped:
        held.host_task(lambda half: (gate.wait(), half.fill(5)), wrapped[2:])
        with wrapped[:2] as half:
            queue.launch(kernels.increment, 2, half)
        assert_array_equal(x, [1, 1, 0, 0])
        gate.set()
    assert_array_equal(x, [1, 1, 5, 5])
