"""Times a launch from Python on a GPU, beside the C call and CuPy's RawKernel. It needs PyTorch and CuPy.

Usage: python bench/python_launch.py build/release/bench/liblaunch_loop.so
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import cupy
import libinterop as li
import numpy as np
import torch

SIZE, LAUNCHES, ROUNDS = 256, 500, 101
PORTABLE = """INTEROP_KERNEL void saxpy(float a, INTEROP_GLOBAL const float *x, INTEROP_GLOBAL float *y) {
  y[interop_global_id(0)] += a * x[interop_global_id(0)];
}"""
CUDA_C = 'extern "C" __global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += a * x[threadIdx.x]; }'

Row = tuple[Callable[[], None], Callable[[], float]]  # the launches, and an element of their result


def c_pointer(thing: li.Queue | li.Kernel | li.Buffer) -> ctypes.c_void_p:
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.c_void_p(get(thing._handle, f"interop_{type(thing).__name__.lower()}".encode()))


def make_rows(loop_library: str) -> dict[str, Row]:
    own, borrowed = li.Queue("cuda:0"), li.Queue.borrow(torch.cuda.current_stream())
    saxpy = li.Program(own, PORTABLE).kernel("saxpy")

    def buffers() -> tuple[li.Buffer, li.Buffer]:
        x, y = li.Buffer(own, SIZE), li.Buffer(own, SIZE)
        own.fill(x, 1)
        own.fill(y, 0)
        return x, y

    def from_c(x: li.Buffer, y: li.Buffer) -> Row:
        loop, size = ctypes.CDLL(loop_library).launch_loop, ctypes.c_size_t
        args = c_pointer(own), c_pointer(saxpy), size(SIZE), c_pointer(x), c_pointer(y), size(LAUNCHES)
        return lambda: loop(*args), lambda: float(y.numpy()[0] * x.numpy()[0])

    def from_python(queue: li.Queue, x: object, y: object) -> Row:
        def run() -> None:
            for _ in range(LAUNCHES):
                queue.launch(saxpy, SIZE, 2.0, li.read(x), y)

        def result() -> float:
            queue.copy(host := np.empty(SIZE, np.float32), y)
            return float(host[0])

        return run, result

    def from_cupy(x: cupy.ndarray, y: cupy.ndarray) -> Row:
        raw, a = cupy.RawKernel(CUDA_C, "saxpy"), np.float32(2)

        def run() -> None:
            for _ in range(LAUNCHES):
                raw((1,), (SIZE,), (a, x, y))

        return run, lambda: float(y[0])

    def tensors() -> tuple[torch.Tensor, torch.Tensor]:
        return torch.ones(SIZE, device="cuda"), torch.zeros(SIZE, device="cuda")

    def arrays() -> tuple[cupy.ndarray, cupy.ndarray]:
        return cupy.ones(SIZE, np.float32), cupy.zeros(SIZE, np.float32)

    return {
        "C, on buffers": from_c(*buffers()),
        "Python, on Buffers": from_python(own, *buffers()),
        "CuPy's RawKernel, on its arrays": from_cupy(*arrays()),
        "Python, on torch's tensors and stream": from_python(borrowed, *tensors()),
        "Python, on torch's tensors and another stream": from_python(own, *tensors()),
        "Python, on CuPy's arrays and stream": from_python(borrowed, *arrays()),
    }


def main() -> None:
    rows = make_rows(sys.argv[1])
    times: dict[str, list[float]] = {name: [] for name in rows}
    for _ in range(ROUNDS):
        for name, (run, _) in rows.items():
            start = time.perf_counter()
            run()
            torch.cuda.synchronize()
            times[name].append((time.perf_counter() - start) / LAUNCHES * 1e6)
    print(f"{li.Device('cuda:0').name}: microseconds a launch, median and quartiles of {ROUNDS} rounds")
    for name, (_, result) in rows.items():
        if result() != 2 * LAUNCHES * ROUNDS:
            sys.exit(f"{name}: the result is wrong")
        low, median, high = statistics.quantiles(times[name])
        print(f"{name:48}{median:7.2f}  ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main() if len(sys.argv) == 2 else sys.exit(__doc__)
