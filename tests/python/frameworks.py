"""One set of calls over PyTorch and CuPy. All but to_numpy enqueue on the framework's current stream."""

import ctypes
from contextlib import contextmanager

import pytest

BUSY_CYCLES = 10**9  # about half a second


def find_double():
    """The functions of struct cuda_double, or None with a real driver or none."""
    try:
        return (ctypes.c_void_p * 32).in_dll(ctypes.CDLL("libcuda.so.1"), "cuda_double_controls")
    except (OSError, ValueError):
        return None


def import_framework(name):
    if find_double():
        pytest.skip(f"{name} can't run on the test double of the CUDA driver")
    return pytest.importorskip(name)


class Torch:
    tells_its_stream = True

    def __init__(self):
        self.torch = import_framework("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")
        self.take, self.current_stream = self.torch.from_dlpack, self.torch.cuda.current_stream
        self.bytes_in_use = self.torch.cuda.memory_allocated

    def full(self, count, value):
        return self.torch.full((count,), value, dtype=self.torch.float32, device="cuda")

    def fill(self, x, value):
        x.fill_(value)

    def copy(self, to, source):
        to.copy_(source)

    def address(self, x):
        return x.data_ptr()

    def to_numpy(self, x):
        return x.cpu().numpy()

    def side_stream(self):
        self.torch.cuda.synchronize()
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    @contextmanager
    def busy_stream(self):
        self.torch.cuda._sleep(BUSY_CYCLES)
        event = self.current_stream().record_event()
        yield lambda: not event.query()

    def capture(self, work):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            work()
        return graph.replay


class CuPy:
    tells_its_stream = True
    SPIN = (
        'extern "C" __global__ void spin(long long n) { for (long long start = clock64(); clock64() - start < n;) {} }'
    )

    def __init__(self):
        self.cupy = import_framework("cupy")
        self.take, self.to_numpy = self.cupy.from_dlpack, self.cupy.asnumpy
        self.current_stream = self.cupy.cuda.get_current_stream
        self.bytes_in_use = self.cupy.get_default_memory_pool().used_bytes
        self.spin = self.cupy.RawKernel(self.SPIN, "spin")

    def full(self, count, value):
        return self.cupy.full(count, value, self.cupy.float32)

    def fill(self, x, value):
        x.fill(value)

    def copy(self, to, source):
        to[...] = source

    def address(self, x):
        return x.data.ptr

    def side_stream(self):
        self.cupy.cuda.Device().synchronize()
        return self.cupy.cuda.Stream(non_blocking=True)

    @contextmanager
    def busy_stream(self):
        self.spin((1,), (1,), (self.cupy.int64(BUSY_CYCLES),))
        event = self.current_stream().record()
        yield lambda: not event.done

    def capture(self, work):
        with self.side_stream() as stream:
            stream.begin_capture()
            try:
                work()
            finally:
                graph = stream.end_capture()
        return graph.launch
