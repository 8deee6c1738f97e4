"""CuPy's streams, arrays and graphs."""

import unittest

import cupy
from cuda_cases import CudaCases, main

SPIN = """
extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}
"""

# CuPy destroys a stream with its Python object, and a borrowed stream must outlive the tensors exported on it.
streams = []


class CuPy(CudaCases, unittest.TestCase):
    from_dlpack = staticmethod(cupy.from_dlpack)
    to_numpy = staticmethod(cupy.asnumpy)
    spin = cupy.RawKernel(SPIN, "spin")

    def zeros(self, count):
        return cupy.zeros(count, dtype=cupy.float32)

    def address(self, array):
        return array.data.ptr

    def bytes_in_use(self):
        return cupy.get_default_memory_pool().used_bytes()

    def current_stream(self):
        return cupy.cuda.get_current_stream().ptr

    def side_stream(self):
        streams.append(cupy.cuda.Stream(non_blocking=True))
        return streams[-1]

    def occupy_stream(self, cycles):
        self.spin((1,), (1,), (cupy.int64(cycles),))
        event = cupy.cuda.get_current_stream().record()
        return lambda: not event.done

    def capture(self, work):
        cupy.cuda.Device().synchronize()
        with self.side_stream() as stream:
            stream.begin_capture()
            try:
                work()
            finally:
                graph = stream.end_capture()
        return graph.launch


if __name__ == "__main__":
    main(cupy.cuda.is_available())
