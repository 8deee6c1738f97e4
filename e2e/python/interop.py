"""As much of libinterop as the tests need, through ctypes. Tensors hold float32.

ctypes.CDLL gives up Python's lock during each call, which lets a tensor's deleter take it on any thread.
"""

import ctypes
import weakref
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_void_p

READ, WRITE, READ_WRITE = 1, 2, 3
BORROW = 0
CPU, CUDA = 1, 2  # DLPack's device types

library = ctypes.CDLL("libinterop.so")


def struct(**fields):
    return type("struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


LastError = struct(status=c_int32, backend=c_int32, native_code=c_int64, message=c_char_p)
Arg = struct(kind=c_uint32, access=c_uint32, data=c_void_p, size=c_size_t)
Range = struct(dimensions=c_uint32, items=c_size_t * 3, group=c_size_t * 3)
Layout = struct(
    code=ctypes.c_uint8,
    bits=ctypes.c_uint8,
    lanes=ctypes.c_uint16,
    dimensions=c_int32,
    shape=POINTER(c_int64),
    strides=POINTER(c_int64),
)
library.interop_last_error.restype = POINTER(LastError)
library.interop_queue_get_context.restype = c_void_p
library.interop_buffer_get_size.restype = c_size_t


class Error(Exception):
    pass


def call(name, *args):
    """A bare int goes as a C int, so wrap wider ones."""
    if getattr(library, f"interop_{name}")(*args):
        raise Error(library.interop_last_error().contents.message.decode())


def get(name, *args, kind=c_void_p):
    """Calls a function whose last parameter is its result."""
    result = kind()
    call(name, *args, byref(result))
    return result


class Counted:
    """One reference, dropped at the end of a `with`, by release(), or with the object."""

    def __init__(self, function, *args):
        self._as_parameter_ = get(function, *args)
        release = getattr(library, f"interop_{type(self).__name__.lower()}_release")
        self.release = weakref.finalize(self, release, self._as_parameter_)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()


class Context(Counted):
    pass


class Program(Counted):
    pass


class Kernel(Counted):
    @classmethod
    def build(cls, queue, source, name):
        portable, code = 1, source.encode()
        context = c_void_p(library.interop_queue_get_context(queue))
        with Program("program_create", context, portable, code, c_size_t(len(code)), None) as program:
            return cls("kernel_create", program, name.encode())


class Queue(Counted):
    @classmethod
    def create(cls, selector=None):
        return cls("queue_create", None, get("device_select", selector and selector.encode()), 0)

    @classmethod
    def borrow(cls, dlpack_device, stream):
        """Borrows a CUDA stream by its DLPack number."""
        device = get("device_from_dlpack", *map(int, dlpack_device))
        return cls("queue_from_dlpack_stream", None, device, c_int64(1 if stream is None else stream))

    def launch(self, kernel, count, *buffers):
        """Runs `count` work-items. Each argument is a pair of a buffer and its access."""
        args = [Arg(1, access, buffer._as_parameter_, 0) for buffer, access in buffers]
        call(
            "queue_launch", self, kernel, byref(Range(1, (count, 1, 1))), c_size_t(len(args)), (Arg * len(args))(*args)
        )


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


capsule_new = python_function("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
capsule_is_named = python_function("PyCapsule_IsValid", ctypes.c_int, ctypes.py_object, c_char_p)
capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
capsule_rename = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, c_char_p)


class Versioned:
    """One of DLPack's two structs. A capsule doesn't copy its name, so the names live here."""

    name, used_name, suffix, deleter_offset = b"dltensor_versioned", b"used_dltensor_versioned", "", 16


class Legacy:
    name, used_name, suffix, deleter_offset = b"dltensor", b"used_dltensor", "_legacy", 56


class Buffer(Counted):
    @classmethod
    def create(cls, queue, count):
        return cls("buffer_create", queue, c_size_t(count), c_size_t(4), 0)

    @classmethod
    def from_dlpack(cls, queue, array):
        is_cuda = array.__dlpack_device__()[0] == CUDA
        stream = get("queue_to_dlpack_stream", queue, kind=c_int64).value if is_cuda else None
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # a producer from before DLPack 1.0
            capsule = array.__dlpack__(stream=stream)
        form = Versioned if capsule_is_named(capsule, Versioned.name) else Legacy
        buffer = cls(f"buffer_from_dlpack{form.suffix}", queue, c_void_p(capsule_pointer(capsule, form.name)))
        capsule_rename(capsule, form.used_name)  # only now, because a refused tensor is still the capsule's
        return buffer

    @property
    def count(self):
        return library.interop_buffer_get_size(self) // 4

    def cuda_address(self, queue):
        return get("cuda_buffer_get_native_v2", self, queue, READ, c_size_t(4)).value


def delete_if_unused(capsule, form):
    if capsule_is_named(capsule, form.name):
        tensor = capsule_pointer(capsule, form.name)
        capsule_rename(capsule, form.used_name)
        ctypes.CFUNCTYPE(None, c_void_p).from_address(tensor + form.deleter_offset)(tensor)


class Tensor:
    """Offers a buffer to any library's from_dlpack(), on the host or on a CUDA device."""

    def __init__(self, buffer, shape, strides=None, device=(CPU, 0), access=READ_WRITE):
        self.buffer, self.device, self.access = buffer, device, access
        numbers = c_int64 * len(shape)
        self.layout = Layout(2, 32, 1, len(shape), numbers(*shape), numbers(*strides) if strides else None)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if copy or dl_device not in (None, self.device):
            raise BufferError("only the buffer's own memory is offered")
        form = Versioned if max_version and max_version[0] >= 1 else Legacy
        queue = Queue.borrow(self.device, stream) if self.device[0] == CUDA else None
        tensor = get(f"buffer_to_dlpack{form.suffix}", self.buffer, queue, self.access, byref(self.layout))
        capsule = capsule_new(tensor, form.name, None)
        # A capsule's own destructor may run while an exception is pending, which a ctypes callback can't survive.
        weakref.finalize(self, delete_if_unused, capsule, form)
        return capsule
