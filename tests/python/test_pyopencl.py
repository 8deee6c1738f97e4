"""PyOpenCL's arrays, queues and other objects."""

import gc
from contextlib import nullcontext

import libinterop as li
import numpy as np
import pytest
from kernels import Kernels
from numpy.testing import assert_array_equal

cl = pytest.importorskip("pyopencl")
cl_array = pytest.importorskip("pyopencl.array")
cl_tools = pytest.importorskip("pyopencl.tools")
COUNT = 1000


@pytest.fixture(scope="module")
def context():
    return cl.Context([cl.Device.from_int_ptr(li.Device("opencl").native)])


@pytest.fixture(scope="module")
def its_kernels(context):
    return Kernels(li.Context.borrow(context))


@pytest.fixture
def cl_queue(context):
    return cl.CommandQueue(context)


@pytest.fixture(params=["buffer", "svm"])
def allocator(request, context, cl_queue):
    if request.param == "buffer":
        return None
    if not pytest.importorskip("pyopencl.characterize").has_coarse_grain_buffer_svm(context.devices[0]):
        pytest.skip("the driver has no SVM")
    return cl_tools.SVMAllocator(context, queue=cl_queue)


@pytest.fixture(scope="module")
def parts(context):
    try:
        return context.devices[0].create_sub_devices([cl.device_partition_property.BY_COUNTS, 1, 1, 0])
    except cl.Error:
        pytest.skip("the device can't be split in two")


def full(cl_queue, value, allocator=None):
    return cl_array.to_device(cl_queue, np.full(COUNT, value, np.float32), allocator)


def test_an_array_is_used_in_place_between_its_other_work_with_no_wait(context, cl_queue, its_kernels):
    x, gate, other = full(cl_queue, 0), cl.UserEvent(context), cl.CommandQueue(context)
    x.add_event(cl.enqueue_fill_buffer(other, x.data, np.float32(3), 0, x.nbytes, wait_for=[gate]))
    try:
        queue = li.Queue(context=li.Context.borrow(context))
        queue.launch(its_kernels.increment, COUNT, x)
        later = x.with_queue(other).copy()
        assert not queue.record_event().query()
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_array_equal(later.get(), 4)


def test_slices_at_any_offset(cl_queue, its_kernels, allocator):
    x = full(cl_queue, 0, allocator)
    li.Queue.borrow(cl_queue).launch(its_kernels.increment, 3, x[1:4])
    li.Queue.borrow(cl_queue).launch(its_kernels.increment, 0, x[:0])
    assert_array_equal(x.get()[:5], [0, 1, 1, 1, 0])


def test_an_array_of_another_context_travels(queue, kernels, cl_queue, allocator):
    x = full(cl_queue, 1, allocator)
    queue.launch(kernels.increment, COUNT, x.with_queue(None))
    with li.Buffer.wrap(x) as wrapped:
        queue.launch(kernels.increment, COUNT, wrapped)
    assert_array_equal(x.get(), 3)


def test_a_wrapper_gives_the_same_memory_and_leaves_its_count(cl_queue):
    x, queue = full(cl_queue, 1), li.Queue.borrow(cl_queue)
    before = x.data.reference_count
    with li.Buffer.wrap(x) as wrapped:
        assert wrapped.native(queue) == x.data.int_ptr
    queue.wait()
    assert x.data.reference_count == before


@pytest.mark.parametrize("allocator", ["svm"], indirect=True)
def test_an_array_in_svm_is_used_in_place_with_no_wait(context, cl_queue, its_kernels, allocator):
    x, gate, seen = full(cl_queue, 1, allocator), cl.UserEvent(context), []
    queue = li.Queue(context=li.Context.borrow(context))
    x.add_event(cl.enqueue_marker(cl.CommandQueue(context), wait_for=[gate]))
    try:
        queue.launch(its_kernels.twice, 2, x[3:5], li.read(x[1:3]))
        queue.launch(its_kernels.step_through, 2, li.read_write(x[:4:3], strided=True), 3)
        queue.native_command(lambda _, address: seen.append(address), li.read(x[1:]))
        assert not queue.record_event().query()
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_array_equal(x.get()[:6], [2, 1, 1, 3, 2, 1])
    assert seen == [x.data.svm_ptr + 4]
    with li.Buffer.borrow(x.data, li.Queue.borrow(cl_queue), 2) as start, start.map() as values:
        values += 5
    assert_array_equal(x.get()[:3], [7, 6, 1])


def test_a_sub_device_takes_a_queue(parts):
    part = li.Device.borrow(parts[0], "opencl")
    assert part is li.Device.borrow(part.native, "opencl") and part not in li.devices() and part.compute_units == 1
    with pytest.raises(li.Error):
        li.Device(part.selector)
    queue = li.Queue.borrow(cl.CommandQueue(cl.Context.from_int_ptr(part.context.native), parts[0]))
    assert queue.device is part and queue.context is li.Queue(part).context
    z = li.Buffer(queue, 2)
    queue.fill(z, 1)
    queue.launch(Kernels(part).increment, 2, z)
    assert_array_equal(z.numpy(), 2)


def test_queues_of_sub_devices_share_their_context(parts):
    context = cl.Context(parts)
    cl_queues = [cl.CommandQueue(context, part) for part in parts]
    queues, x = [li.Queue.borrow(each) for each in cl_queues], full(cl_queues[0], 0)
    increment = Kernels(queues[0]).increment
    for queue in queues:
        queue.launch(increment, COUNT, x)
    with li.Buffer.wrap(x.with_queue(cl_queues[1])) as wrapped:
        assert_array_equal(wrapped.numpy(), 2)


def test_pyopencl_lets_go_first(context, its_kernels):
    cl_queue = cl.CommandQueue(context)
    queue = li.Queue.borrow(cl_queue)
    x = li.Buffer.borrow(full(cl_queue, 41).data, queue, COUNT)
    del cl_queue
    gc.collect()
    queue.launch(its_kernels.increment, COUNT, x)
    assert_array_equal(x.numpy(), 42)


def test_its_programs_kernels_and_events_are_borrowed(context, cl_queue):
    program = cl.Program(context, "kernel void add(global float *x, float a) { x[get_global_id(0)] += a; }").build()
    queue, x = li.Queue.borrow(cl_queue), np.zeros(4, np.float32)
    queue.depend_on(li.Event.borrow(cl.enqueue_marker(cl_queue), queue))
    for kernel in (li.Program.borrow(program, queue).kernel("add"), li.Kernel.borrow(cl.Kernel(program, "add"), queue)):
        queue.launch(kernel, 4, x, np.float32(2))
    assert_array_equal(x, 4)


@pytest.mark.parametrize("where", [None, "opencl"])
def test_a_handle_knows_its_own_context(context, cl_queue, its_kernels, where):
    queue, x = li.Queue.borrow(cl_queue, where), np.zeros(4, np.float32)
    program = cl.Program.from_int_ptr(its_kernels.program.native)
    assert li.Device.borrow(context.devices[0], where) is queue.device
    assert li.Context.borrow(context, where) is queue.context is not queue.device.context
    assert li.Event.borrow(cl.enqueue_marker(cl_queue), where).wait()
    queue.launch(li.Program.borrow(program, where).kernel("increment"), 4, x)
    queue.launch(li.Kernel.borrow(cl.Kernel.from_int_ptr(its_kernels.increment.native), where), 4, x)
    assert_array_equal(x, 2)


def test_a_kernel_runs_only_in_its_context(its_kernels):
    with pytest.raises(li.Error) as caught:
        li.Queue("opencl").launch(its_kernels.increment, 4, np.zeros(4, np.float32))
    assert caught.value.status == li.Status.CONTEXT_MISMATCH


def test_pointer_memory_may_overlap_at_any_offset(cl_queue, its_kernels, allocator):
    queue, x, seen = li.Queue.borrow(cl_queue), full(cl_queue, 0, allocator), np.zeros(1, np.float32)
    needs_alignment = allocator is None and queue.device.view_alignment > 4
    with pytest.raises(li.ArgumentError, match="alignment") if needs_alignment else nullcontext():
        queue.launch(its_kernels.write_then_read, 1, x[:10], 3, x[3:], seen)
    assert seen[0] == (0 if needs_alignment else 42)


def test_it_works_on_a_buffer_in_a_native_command():
    def fill(native_queue, memory):
        raw_queue, raw_buffer = cl.CommandQueue.from_int_ptr(native_queue), cl.Buffer.from_int_ptr(memory)
        cl.enqueue_fill_buffer(raw_queue, raw_buffer, np.float32(6), 0, 4 * COUNT)

    queue = li.Queue("opencl")
    z = li.Buffer(queue, COUNT)
    queue.native_command(fill, li.write(z))
    queue.launch(Kernels(queue).increment, COUNT, z)
    assert_array_equal(z.numpy(), 7)


def test_an_object_of_the_wrong_kind_is_refused(context, cl_queue):
    queue = li.Queue.borrow(cl_queue)
    for call in (
        lambda: li.Queue.borrow(context),
        lambda: li.Context.borrow(cl_queue),
        lambda: li.Event.borrow(cl_queue, queue),
        lambda: li.Buffer.borrow(cl_queue, queue, 1),
    ):
        with pytest.raises(li.ArgumentError, match=r"this pyopencl\.\w+ is no "):
            call()


def test_an_array_of_vectors(cl_queue):
    queue, x = li.Queue.borrow(cl_queue), cl_array.to_device(cl_queue, np.zeros(2, cl.cltypes.float4))
    program = li.Program(queue, "kernel void add(global float4 x[]) { x[get_global_id(0)] += 1; }", format="opencl_c")
    queue.launch(program.kernel("add"), 2, x)
    assert_array_equal(x.get().view(np.float32), [1] * 8)
    with pytest.raises(li.ArgumentError, match="float32"):
        queue.launch(program.kernel("add"), 1, np.zeros(2, cl.cltypes.int4))


def test_a_wrong_where_is_refused_though_the_queue_is_borrowed_already(cl_queue):
    borrowed = li.Queue.borrow(cl_queue)
    with pytest.raises(li.Error, match="handle belongs to another cl_context"):
        li.Queue.borrow(cl_queue, li.Queue("opencl"))
    assert li.Queue.borrow(cl_queue, borrowed.context) is borrowed
