"""The calls of frameworks.py on the test double of the CUDA driver, with arrays that speak one protocol each."""

import ctypes
import threading
import weakref
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_int32, c_int64, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p

import libinterop as li
import numpy as np
import pytest
from frameworks import find_double

api = ctypes.pythonapi
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(("PyCapsule_New", api))
open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
TENSOR_NAME, TABLE_NAME = b"dltensor_versioned", b"dlpack_exchange_api"
HOLD_STREAM, OPEN_GATE = 15, 16  # their places in struct cuda_double


class Tensor(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager", c_void_p * 2),
        ("flags", c_uint64),
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", c_void_p),
        ("offset", c_uint64),
    )


class State(threading.local):
    stream = 0
    has_context = False


state = State()


def cu(name, *args):
    driver = ctypes.CDLL("libcuda.so.1")
    if not state.has_context:
        assert driver.cuCtxSetCurrent(c_void_p(li.Device("cuda:0").context.native)) == 0
        state.has_context = True
    assert getattr(driver, name)(*args) == 0, name


def made_by(name, *args):
    cu(name, byref(handle := c_void_p()), *args)
    return handle.value


def stream():
    return c_void_p(state.stream)


class Stream:
    def __init__(self, handle):
        self.handle = handle

    def __cuda_stream__(self):
        return 0, self.handle


# A tensor must stay valid until its consumer lets go, and these have no deleter to learn when that is.
tensors = []


class Array:
    def __init__(self, address, count, owner=None):
        self.address, self.count, self.owner = address, count, owner
        self.tensor = Tensor(
            (1, 1), data=address, device=(2, 0), ndim=1, dtype=(2, 32, 1, 0), shape=(c_int64 * 1)(count)
        )
        tensors.append(self.tensor)

    def __getitem__(self, part):
        start, stop, _ = part.indices(self.count)
        return type(self)(self.address + 4 * start, stop - start, self)


class InterfaceArray(Array):
    @property
    def __cuda_array_interface__(self):
        data = (self.address, False)
        return {"version": 3, "shape": (self.count,), "typestr": "<f4", "data": data, "stream": state.stream or 1}


class DLPackArray(Array):
    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream, max_version):
        event = c_void_p(made_by("cuEventCreate", 2))
        cu("cuEventRecord", event, c_void_p(state.stream))
        cu("cuStreamWaitEvent", c_void_p(stream), event, 0)
        cu("cuEventDestroy_v2", event)
        return new_capsule(ctypes.addressof(self.tensor), TENSOR_NAME, None)


@CFUNCTYPE(c_int, ctypes.py_object, POINTER(c_void_p))
def give_tensor(array, out):
    out[0] = ctypes.addressof(array.tensor)
    return 0


@CFUNCTYPE(c_int, c_int, c_int32, POINTER(c_void_p))
def give_stream(device_type, device_id, out):
    out[0] = state.stream
    return 0


# Version 1.2, no older table, and the five functions.
table = (c_void_p * 7)(2 << 32 | 1, 0, 0, ctypes.cast(give_tensor, c_void_p), 0, 0, ctypes.cast(give_stream, c_void_p))


class ExchangeArray(Array):
    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(table), TABLE_NAME, None)


class SmallFramework:
    def __init__(self, array_type):
        self.controls = find_double()
        if not self.controls:
            pytest.skip("needs the test double of the CUDA driver")
        self.array_type, self.tells_its_stream = array_type, array_type is not DLPackArray
        self.arrays = weakref.WeakSet()

    def full(self, count, value):
        self.fill(x := self.array_type(made_by("cuMemAlloc_v2", c_size_t(4 * count)), count), value)
        self.arrays.add(x)
        return x

    def bytes_in_use(self):
        return sum(4 * x.count for x in self.arrays)

    def fill(self, x, value):
        bits = c_uint32(np.float32(value).view(np.uint32))
        cu("cuMemsetD32Async", c_void_p(x.address), bits, c_size_t(x.count), stream())

    def copy(self, to, source):
        cu("cuMemcpyDtoDAsync_v2", c_void_p(to.address), c_void_p(source.address), c_size_t(4 * to.count), stream())

    def address(self, x):
        return x.address

    def take(self, buffer):
        assert buffer.__dlpack_device__() == (2, 0)
        capsule = buffer.__dlpack__(stream=state.stream or 1, max_version=(1, 0))
        tensor = Tensor.from_address(open_capsule(capsule, TENSOR_NAME))
        return self.array_type(tensor.data, tensor.shape[0], capsule)

    def to_numpy(self, x):
        result = np.empty(x.count, np.float32)
        cu("cuMemcpyDtoHAsync_v2", c_void_p(result.ctypes.data), c_void_p(x.address), c_size_t(result.nbytes), stream())
        cu("cuStreamSynchronize", stream())
        return result

    def current_stream(self):
        return Stream(state.stream)

    @contextmanager
    def side_stream(self):
        cu("cuCtxSynchronize")
        before, state.stream = state.stream, made_by("cuStreamCreate", 1)
        try:
            yield
        finally:
            state.stream = before

    @contextmanager
    def busy_stream(self):
        """Like a slow kernel, it ends by itself if somebody waits for it."""
        gate = CFUNCTYPE(c_void_p, c_void_p)(self.controls[HOLD_STREAM])(state.stream or 1)
        open_gate, is_over, is_open = CFUNCTYPE(None, c_void_p)(self.controls[OPEN_GATE]), threading.Event(), []
        opener = threading.Thread(
            target=lambda: (is_over.wait(10 if self.tells_its_stream else 0.2), is_open.append(1), open_gate(gate))
        )
        opener.start()
        try:
            yield lambda: not is_open
        finally:
            is_over.set()
            opener.join()

    def capture(self, work):
        with self.side_stream():
            cu("cuStreamBeginCapture_v2", stream(), 0)
            try:
                work()
            finally:
                cu("cuStreamEndCapture", stream(), byref(graph := c_void_p()))
        executable = c_void_p(made_by("cuGraphInstantiateWithFlags", graph, c_uint64(0)))
        return lambda: cu("cuGraphLaunch", executable, stream())
