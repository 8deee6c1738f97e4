"""The one rule for `where`, and what a borrowed handle keeps alive."""

import weakref

import libinterop as li
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from small_frameworks import made_by

WHERES = {
    "queue": lambda queue: queue,
    "context": lambda queue: queue.context,
    "device": lambda queue: queue.device,
    "selector": lambda queue: queue.device.selector,
}


class Owner:
    """Holds a handle as CuPy's objects do."""

    def __init__(self, handle):
        self.ptr = handle


@pytest.fixture(params=WHERES.values(), ids=WHERES.keys())
def where(request, queue):
    return request.param(queue)


def test_every_object_takes_every_where(queue, kernels, where):
    done = queue.record_event()
    for thing in (queue.device, queue.context, queue, done, kernels.program):
        assert type(thing).borrow(handle=thing.native, where=where).native == thing.native
    x = np.zeros(4, np.float32)
    queue.launch(li.Program.borrow(kernels.program.native, where).kernel("increment"), 4, x)
    if queue.backend == "level_zero":
        with pytest.raises(li.ArgumentError, match="where must be the kernel's Program"):
            li.Kernel.borrow(kernels.increment.native, where)
        where = kernels.program
    queue.launch(li.Kernel.borrow(handle=kernels.increment.native, where=where), 4, x)
    assert_array_equal(x, 2)


def test_a_new_stream_takes_every_where(queue, kernels, where):
    if queue.backend != "cuda":
        pytest.skip("needs a CUDA queue")
    borrowed = li.Queue.borrow(stream := made_by("cuStreamCreate", 1), where)
    borrowed.launch(kernels.increment, 4, x := np.zeros(4, np.float32))
    assert (borrowed.native, borrowed.device, x[0]) == (stream, queue.device, 1)


def test_a_program_is_built_for_a_selector(queue):
    program = li.Program(queue.device.selector, "INTEROP_KERNEL void set(INTEROP_GLOBAL int32_t *x) { *x = 3; }")
    queue.launch(program.kernel("set"), 1, x := np.zeros(1, np.int32))
    assert x[0] == 3


def test_memory_needs_its_owners_queue(queue, where):
    z = li.Buffer(queue, 1)
    if where is queue:
        assert li.Buffer.borrow(handle=z.native(queue), where=where, shape=1).native(queue) == z.native(queue)
    else:
        with pytest.raises(li.ArgumentError, match="where must be the Queue"):
            li.Buffer.borrow(z.native(queue), where, 1)


@pytest.mark.parametrize("kind", [li.Device, li.Context, li.Queue, li.Event, li.Program, li.Kernel])
def test_an_integer_needs_a_where(kind):
    with pytest.raises(li.ArgumentError, match="give `where`"):
        kind.borrow(4096)
    with pytest.raises(li.ArgumentError, match="where must be a Queue, a Context, a Device or a selector, not int"):
        kind.borrow(4096, 0)


def test_a_handles_owner_lives_as_long_as_the_wrapper(queue, kernels):
    done, z = queue.record_event(), li.Buffer(queue, 1)
    cases = [
        (lambda owner, where: li.Buffer.borrow(owner, where, 1), z.native(queue)),
        (li.Event.borrow, done.native),
        (li.Program.borrow, kernels.program.native),
        (lambda owner, where: li.Kernel.borrow(owner, kernels.program), kernels.increment.native),
    ]
    if queue.backend == "cuda":  # OpenCL's are retained instead
        cases += [(li.Context.borrow, queue.context.native), (li.Queue.borrow, made_by("cuStreamCreate", 1))]
    for borrow, handle in cases:
        wrapper = borrow(owner := Owner(handle), queue)
        alive = weakref.ref(owner)
        del owner
        queue.wait()
        assert alive() is not None, wrapper
        del wrapper
        queue.wait()
        queue.wait()
        assert alive() is None, borrow


def test_a_streams_object_is_kept_though_its_number_was_borrowed_first(queue):
    if queue.backend != "cuda":
        pytest.skip("needs a CUDA queue")
    owner = Owner(made_by("cuStreamCreate", 1))
    by_number, is_alive = li.Queue.borrow(owner.ptr, queue), weakref.ref(owner)
    assert li.Queue.borrow(owner, queue) is by_number
    del owner
    assert is_alive()
    del by_number
    queue.wait()
    assert not is_alive()


def test_mistakes_say_what_to_do_instead(queue):
    class Foreign:
        int_ptr = 1

    mistakes = {
        "use Buffer.wrap": lambda: li.Buffer.borrow(np.zeros(4), queue, 4),
        "is a cl_mem": lambda: li.Buffer.borrow(Foreign(), queue, 4, pointer=True),
        "Event, not .*borrow it first": lambda: queue.depend_on(Foreign()),
        "selector, not .*borrow it first": lambda: li.Event.borrow(1, Foreign()),
        "as context=": lambda: li.Queue(queue.context),
        "functools.partial": lambda: queue.host_task(print, 3),
        "handle is 0": lambda: li.Event.borrow(0, queue),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(li.ArgumentError, match=words):
            mistake()
