"""PyOpenCL's objects and the library's, exchanged as integer handles and released in either order."""

import unittest
from ctypes import byref, c_void_p

import numpy as np
import pyopencl as cl
from interop import BORROW, READ_WRITE, Buffer, Context, Kernel, Queue, call, get
from kernels import SOURCE
from numpy.testing import assert_array_equal

COUNT = 1000


class PyOpenCL(unittest.TestCase):
    def setUp(self):
        native = get("opencl_device_get_native", get("device_select", b"opencl"))
        self.cl_context = cl.Context([cl.Device.from_int_ptr(native.value)])
        self.cl_queue = cl.CommandQueue(self.cl_context)
        self.context = Context("opencl_context_make_from_native", c_void_p(self.cl_context.int_ptr), BORROW)
        self.queue = Queue("opencl_queue_make_from_native", self.context, c_void_p(self.cl_queue.int_ptr), BORROW)
        self.increment = Kernel.build(self.queue, SOURCE, "increment")

    def fill(self, memory, value):
        cl.enqueue_fill_buffer(self.cl_queue, memory, np.float32(value), 0, 4 * COUNT)

    def borrow(self, memory):
        return Buffer("opencl_buffer_make_from_native", self.queue, c_void_p(memory.int_ptr), READ_WRITE, BORROW)

    def lend(self, buffer):
        native = c_void_p()
        call("opencl_buffer_get_native", buffer, self.queue, READ_WRITE, byref(native), None)
        return cl.Buffer.from_int_ptr(native.value, retain=True)

    def assert_filled(self, queue, memory, value):
        contents = np.empty(COUNT, np.float32)
        cl.enqueue_copy(queue, contents, memory)
        assert_array_equal(contents, value)

    def test_the_library_lets_go_first(self):
        memory = cl.Buffer(self.cl_context, cl.mem_flags.READ_WRITE, 4 * COUNT)
        self.fill(memory, 41)
        with self.context, self.queue, self.increment, self.borrow(memory) as x:
            self.queue.launch(self.increment, COUNT, (x, READ_WRITE))
        self.assert_filled(self.cl_queue, memory, 42)

    def test_pyopencl_lets_go_first(self):
        memory = cl.Buffer(self.cl_context, cl.mem_flags.READ_WRITE, 4 * COUNT)
        self.fill(memory, 41)
        with self.borrow(memory) as x:
            del memory, self.cl_queue, self.cl_context
            self.queue.launch(self.increment, COUNT, (x, READ_WRITE))
            queue = cl.CommandQueue.from_int_ptr(get("opencl_queue_get_native", self.queue).value, retain=True)
            self.assert_filled(queue, self.lend(x), 42)

    def test_borrowing_leaves_the_reference_count_as_it_was(self):
        memory = cl.Buffer(self.cl_context, cl.mem_flags.READ_WRITE, 4 * COUNT)
        with self.borrow(memory):
            self.assertEqual(memory.reference_count, 2)
        self.assertEqual(memory.reference_count, 1)

    def test_pyopencl_works_on_the_librarys_buffer(self):
        with Buffer.create(self.queue, COUNT) as x:
            memory = self.lend(x)
            self.fill(memory, 6)
            self.queue.launch(self.increment, COUNT, (x, READ_WRITE))
            self.assert_filled(self.cl_queue, self.lend(x), 7)
        self.assertGreaterEqual(memory.size, 4 * COUNT)


if __name__ == "__main__":
    unittest.main(verbosity=2)
