"""dpnp's operations and libinterop's kernels take turns on one memory, which crosses by DLPack in each direction."""

import gc
import os
import sys
from pathlib import Path


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


# Intel's wheels bring a driver for the CPU, but don't tell the OpenCL loader of it.
if (driver := Path(sys.prefix, "lib/libintelocl.so")).exists():
    os.environ.setdefault("OCL_ICD_FILENAMES", str(driver))

try:
    import dpctl
    import dpnp
    import libinterop as li
    import numpy as np
except ModuleNotFoundError as error:
    skip(f"{sys.executable} lacks {error.name}; install dpnp, and run scripts/test oneapi")

DEVICE = next((each for each in dpctl.get_devices(backend="opencl") if each.has_aspect_usm_shared_allocations), None)
if DEVICE is None:
    skip("SYCL has no OpenCL device with USM; install intel-opencl-rt")

SOURCE = Path(__file__).with_name("kernels.h").read_text()
START = np.arange(1000, 1000 + 12 * 16, dtype=np.uint32).reshape(12, 16)
PARTS = {
    "the whole": lambda x: x,
    "rows at an offset": lambda x: x[3:7],
    "every other column": lambda x: x[:, 1::2],
    "a transposed block": lambda x: x[2:9, 3:8].T,
    "reversed": lambda x: x[::-2, ::-3],
}


def step_with_arrays(x, salt):
    """The kernels' step in NumPy or dpnp. It adds the zeros of a long sum between its read and its write."""
    mixed = x * 31 + salt
    xp = x.__array_namespace__()
    x[...] = mixed + xp.cumulative_sum(xp.zeros(1 << 22, dtype=x.dtype, device=x.device), dtype=x.dtype)[-1]


def step_with_kernel(queue, kernel, x, strides, salt):
    origin = sum((length - 1) * -stride for length, stride in zip(x.shape, strides, strict=True) if stride < 0)
    queue.launch(kernel, x.shape[::-1], li.read_write(x, strided=True), origin, *strides, salt)


def expect_steps(name, actual, part, steps):
    """Numbers outside the part must be as they were."""
    expected = START.copy()
    for salt in range(1, steps + 1):
        step_with_arrays(part(expected), salt)
    np.testing.assert_array_equal(actual, expected, name)
    print(f"{name}: all numbers are right after {steps} steps")


def address_of(x):
    described = x.__sycl_usm_array_interface__
    return described["data"][0] + described["offset"] * x.itemsize


def use_dpnps_array(usm_type, name, part):
    whole = dpnp.asarray(START, device=DEVICE, usm_type=usm_type)
    x, strides = part(whole), [stride // START.itemsize for stride in part(START).strides]
    queue = li.Queue.borrow(x.sycl_queue)
    elsewhere = li.Queue(queue.device)  # in the device's default context, which isn't SYCL's
    kernel, kernel_elsewhere = (li.Program(each, SOURCE).kernel("mix_into_matrix") for each in (queue, elsewhere))

    step_with_arrays(x, 1)
    step_with_kernel(queue, kernel, x, strides, 2)
    step_with_arrays(x, 3)
    step_with_kernel(elsewhere, kernel_elsewhere, x, strides, 4)
    step_with_arrays(x, 5)
    expect_steps(f"{usm_type} USM, {name}", whole.asnumpy(), part, 5)

    lowest = x[tuple(slice(-1, None) if stride < 0 else slice(1) for stride in strides)]
    with li.Buffer.wrap(x, strided=True) as wrapped:
        assert wrapped.native(queue) == address_of(lowest), "the wrapper isn't the array's own memory"


def lend_to_dpnp(name, rows):
    queue = li.Queue.borrow(dpnp.empty(0, device=DEVICE).sycl_queue)
    mix_in = li.Program(queue, SOURCE).kernel("mix_in")
    whole = li.Buffer(queue, START.shape, "uint32", memory="pointer")
    queue.copy(whole, START)
    z = whole[rows]

    for salt in (1, 3):
        queue.launch(mix_in, z.size, z, salt)
        x = dpnp.from_dlpack(z)
        step_with_arrays(x, salt + 1)
        x.sycl_queue.wait()
    assert address_of(x) == z.native(queue), "the array isn't the Buffer's own memory"

    x = dpnp.from_dlpack(whole)
    del whole, z  # the array keeps the memory
    gc.collect()
    expect_steps(f"libinterop's Buffer, {name}", x.asnumpy(), lambda x: x[rows], 4)


print(DEVICE.name)
for usm_type in ("device", "shared", "host"):
    for name, part in PARTS.items():
        use_dpnps_array(usm_type, name, part)
lend_to_dpnp("the whole", slice(None))
lend_to_dpnp("rows at an offset", slice(3, 7))
