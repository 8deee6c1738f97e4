"""Devices, programs and kernels."""

import copy
import pickle
import threading
import time

import libinterop as li
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SET = "INTEROP_KERNEL void set(INTEROP_GLOBAL int32_t *x) { *x = VALUE; }"


def result_of(queue, program):
    x = np.zeros(1, np.int32)
    queue.launch(program.kernel("set"), 1, x)
    return x[0]


def test_each_device_is_one_object():
    devices = li.devices()
    assert li.Device() in devices
    for device in devices:
        assert li.Device(f" {device.selector.upper()} ") is device
        assert li.Device.borrow(device.native, device.backend) is device
        assert copy.deepcopy(device) is device
        assert device.memory_size > 0 and device.name in repr(device)


def test_a_missing_device_is_an_error_that_pickles():
    with pytest.raises(li.Error, match="opencl:999") as caught:
        li.Queue("opencl:999")
    again = pickle.loads(pickle.dumps(caught.value))
    assert (again.status, str(again)) == (li.Status.UNAVAILABLE, str(caught.value))


def test_objects_of_a_driver_refuse_to_be_copied(queue, kernels):
    with queue.record() as graph:
        queue.fill(z := li.Buffer(queue, 1), 0)
    for thing in (queue, kernels.program, kernels.saxpy, z, queue.context, queue.device, queue.record_event(), graph):
        for duplicate in (pickle.dumps, copy.copy):
            with pytest.raises(TypeError, match="another process"):
                duplicate(thing)


def test_options_are_text_or_a_list(queue, tmp_path):
    folder = tmp_path / "two words"
    folder.mkdir()
    (folder / "value.h").write_text("#define VALUE (3 + EXTRA)\n")
    assert result_of(queue, li.Program(queue, SET, options="-DVALUE=7")) == 7
    assert result_of(queue, li.Program(queue, '#include "value.h"\n' + SET, options=["-I", folder, "-DEXTRA=2"])) == 5


def test_source_as_people_have_it(queue):
    source = f"\ufeff#define VALUE 4 /* größer */\r\n{SET}\r\n"
    for form in (source, source.encode(), bytearray(source.encode())):
        assert result_of(queue, li.Program(queue.context, form, format=" Portable")) == 4


def test_a_failed_build_has_the_log(queue):
    with pytest.raises(li.Error, match="VALUE") as caught:
        li.Program(queue, SET)
    assert caught.value.status == li.Status.BUILD


def test_a_binary_loads_again_and_needs_typed_scalars(queue, kernels):
    saxpy = li.Program(queue, kernels.program.binary(), format="native").kernel("saxpy")
    assert saxpy.parameter_types == ()
    x, y = np.ones((2, 4), np.float32)
    queue.launch(saxpy, 4, np.float32(2), x, y)
    assert_array_equal(y, 3)
    with pytest.raises(li.ArgumentError, match=r"args\[0\].*NumPy scalar"):
        queue.launch(saxpy, 4, 2.0, x, y)


def test_a_kernel_tells_its_parameters(kernels):
    assert kernels.saxpy.parameter_types == ("float", "const float*", "float*")
    assert kernels.saxpy.name == "saxpy" and kernels.saxpy.max_group_size >= 1


def test_programs_and_kernels_go_out_and_come_back_as_handles(queue, kernels):
    program = li.Program.borrow(kernels.program.native, queue)
    x = np.zeros(4, np.float32)
    queue.launch(program.kernel("increment"), 4, x)
    queue.launch(li.Kernel.borrow(kernels.increment.native, program), 4, x)
    assert_array_equal(x, 2)


def test_other_threads_run_during_a_build(queue):
    turns, is_built = [], threading.Event()

    def spin():
        while not is_built.wait(0.001):
            turns.append(time.monotonic())

    thread = threading.Thread(target=spin)
    thread.start()
    start = time.monotonic()
    li.Program(queue, SET, options=f"-DVALUE={time.time_ns() % 10**9}")
    end = time.monotonic()
    is_built.set()
    thread.join()
    third = (end - start) / 3
    assert any(start + third < turn < end - third for turn in turns)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda q: li.Program(0, SET), "where must be"),
        (lambda q: li.Program(q, 5), "source must be"),
        (lambda q: li.Program(q, SET, format="fortran"), "'portable'"),
        (lambda q: li.Program(q, SET, options="-DA\0"), "NUL"),
        (lambda q: li.Program(q, SET, options=[1]), "an option"),
        (lambda q: li.Queue(0), "selector"),
        (lambda q: li.Queue.borrow(5), "device"),
        (lambda q: li.Queue.borrow("stream", q.device), "native handle"),
    ],
)
def test_bad_input_is_named(queue, call, message):
    with pytest.raises(li.ArgumentError, match=message):
        call(queue)
