"""Errors speak of the package's own calls and arguments."""

import pickle
import re

import libinterop as li
import numpy as np
import pytest

HOST = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda q, k: q.launch(k.increment, 4, HOST, group=3), r"^group\[0\] is 3, .* size\[0\], 4; round the size up"),
        (lambda q, k: q.launch(k.increment, (2**40, 2**40), HOST), "^size overflows"),
        (lambda q, k: q.launch(k.step_through, 1, HOST, np.int64(1)), "a Python number or a NumPy int32, not int64"),
        (lambda q, k: q.copy(li.Buffer(q, 2), li.Buffer(q, 3)), "^the destination is float32 .*, but the source is"),
        (lambda q, k: q.fill(bytes(2), 1), "^the destination is read-only, and would be written$"),
        (lambda q, k: q.record_event().seconds_until(q.record_event()), "^start .*profiling=True"),
        (lambda q, k: li.Buffer.borrow(HOST.ctypes.data, q, 4, pointer=True), r"host memory.* Buffer\.wrap"),
        (lambda q, k: li.Queue.borrow(5), "^this int doesn't tell its device, so give `where`"),
        (lambda q, k: li.Queue("opencl:999"), "opencl:999"),
        (lambda q, k: li.Buffer(q, 2**50), "bytes"),
        (lambda q, k: k.program.kernel("absent"), "absent"),
    ],
)
def test_no_message_names_a_call_or_a_constant_of_c(queue, kernels, call, message):
    if "Buffer" in message and queue.backend != "cuda":
        pytest.skip("not every driver can tell host memory from its own")
    with pytest.raises(li.Error, match=message) as caught:
        call(queue, kernels)
    assert not re.search(r"\binterop_|\bINTEROP_", str(caught.value))


@pytest.mark.parametrize("kind", ["host_task", "native_command"])
def test_a_cleared_failure_quotes_the_exception_as_it_was(queue, kind):
    def fail(*arguments):
        raise ValueError("range.group of interop_mine: is wrong")

    z = li.Buffer(queue, 1)
    with pytest.raises(ValueError, match="is wrong"):
        getattr(queue, kind)(fail, z)
        queue.wait()
    queue.clear_error()
    with pytest.raises(li.Error) as caught:
        z.numpy()
    assert str(caught.value).startswith(f"a {kind.replace('_', ' ')} failed: ValueError: range.group of interop_mine: ")
    assert (caught.value.status, caught.value.native_code) == (li.Status.CALLBACK, 0)


def test_a_wrong_argument_is_a_type_error_and_a_value_error_that_pickles(queue, kernels):
    for kind in (li.Error, TypeError, ValueError):
        for group in (-1, 3):  # refused by the package, and by the library
            with pytest.raises(kind) as caught:
                queue.launch(kernels.increment, 4, HOST, group=group)
            again = pickle.loads(pickle.dumps(caught.value))
            assert type(again) is li.ArgumentError and again.status is li.Status.INVALID_ARGUMENT
