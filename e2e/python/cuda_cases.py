"""What must hold for every CUDA framework. A subclass supplies the framework's own calls."""

import gc
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from interop import CUDA, READ, READ_WRITE, WRITE, Buffer, Error, Kernel, Queue, Tensor
from kernels import SOURCE
from numpy.testing import assert_array_equal

COUNT = 1 << 20
DEVICE = (CUDA, 0)
BUSY_CYCLES = 2 * 10**9  # about a second
ROUNDS = (False, True)  # the first loads kernels, and the driver may synchronize to do that


class CudaCases:
    @classmethod
    def setUpClass(cls):
        with Queue.create("cuda:0") as queue:
            cls.increment_kernel = Kernel.build(queue, SOURCE, "increment")
            cls.twice_kernel = Kernel.build(queue, SOURCE, "twice")

    def increment(self, array):
        """array += 1, on the framework's current stream."""
        with Queue.borrow(DEVICE, self.current_stream()) as queue, Buffer.from_dlpack(queue, array) as x:
            self.assertEqual(x.cuda_address(queue), self.address(array), "the import copied")
            queue.launch(self.increment_kernel, x.count, (x, READ_WRITE))

    def twice(self, array):
        """2 * array, in the library's memory, for the framework's from_dlpack()."""
        with Queue.borrow(DEVICE, self.current_stream()) as queue, Buffer.from_dlpack(queue, array) as x:
            y = Buffer.create(queue, x.count)
            queue.launch(self.twice_kernel, x.count, (y, WRITE), (x, READ))
            self.result_address = y.cuda_address(queue)
        return Tensor(y, (y.count,), device=DEVICE)

    def take(self, tensor):
        array = self.from_dlpack(tensor)
        self.assertEqual(self.address(array), self.result_address, "the export copied")
        return array

    def check_a_busy_stream(self, is_warm):
        """Both sides work behind a slow kernel: a missed order gives wrong numbers, and a sync outlasts the kernel."""
        x = self.zeros(COUNT)
        is_busy = self.occupy_stream(BUSY_CYCLES)
        x += 3
        self.increment(x[1:])
        z = self.take(self.twice(x)) + 1  # which deletes the library's tensor with the sum still to come
        self.assertTrue(is_busy() or not is_warm, "the host waited for the device")
        assert_array_equal(self.to_numpy(x), np.r_[3, np.full(COUNT - 1, 4)])
        assert_array_equal(self.to_numpy(z), np.r_[7, np.full(COUNT - 1, 9)])

    def check_two_streams(self, producer, consumer, is_warm):
        with producer:
            x = self.zeros(COUNT)
            is_busy = self.occupy_stream(BUSY_CYCLES)
            x += 5 + is_warm
            y = self.twice(x)
        with consumer:
            z = self.take(y) + 1
            self.assertTrue(is_busy() or not is_warm, "the host waited for the device")
            assert_array_equal(self.to_numpy(z), 11 + 2 * is_warm)

    def test_default_stream(self):
        for is_warm in ROUNDS:
            self.check_a_busy_stream(is_warm)

    def test_side_stream(self):
        with self.side_stream():
            self.test_default_stream()

    def test_second_thread(self):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self.test_default_stream).result()
            thread.submit(self.test_side_stream).result()

    def test_result_taken_on_another_stream(self):
        producer, consumer = self.side_stream(), self.side_stream()
        for is_warm in ROUNDS:
            self.check_two_streams(producer, consumer, is_warm)

    def test_graph_in_place(self):
        x = self.zeros(COUNT)
        replay = self.capture(lambda: self.increment(x))
        assert_array_equal(self.to_numpy(x), 0)
        for _ in range(3):
            replay()
        assert_array_equal(self.to_numpy(x), 3)

    def test_graph_with_a_result(self):
        x, total = self.zeros(COUNT), self.zeros(COUNT)
        total += x  # loads the framework's kernel

        def step():
            nonlocal total
            self.increment(x)
            total += self.take(self.twice(x))

        replay = self.capture(step)
        gc.collect()  # only the graph holds the library's buffer now
        for _ in range(3):
            replay()
        assert_array_equal(self.to_numpy(total), 2 + 4 + 6)

    def test_borrowed_arrays_are_given_back(self):
        def bytes_after(calls):
            for _ in range(calls):
                self.increment(self.zeros(COUNT))
                self.to_numpy(self.zeros(1))  # the framework's own wait
            return self.bytes_in_use()

        before = bytes_after(2)
        self.assertLessEqual(bytes_after(100) - before, 10 * 4 * COUNT)

    def check_an_opencl_kernel(self, selector):
        try:
            opencl = Queue.create(selector)
        except Error as error:
            raise unittest.SkipTest(str(error)) from error
        increment = Kernel.build(opencl, SOURCE, "increment")
        array = self.zeros(COUNT)
        for expected in (4, 8):
            self.occupy_stream(BUSY_CYCLES // 10)
            array += 3
            with Queue.borrow(DEVICE, self.current_stream()) as queue, Buffer.from_dlpack(queue, array) as x:
                opencl.launch(increment, x.count, (x, READ_WRITE))
            assert_array_equal(self.to_numpy(array), expected)

    def test_opencl_kernel_on_the_gpu(self):
        self.check_an_opencl_kernel("opencl:gpu")

    def test_opencl_kernel_on_the_cpu(self):
        self.check_an_opencl_kernel("opencl:cpu")


def main(has_gpu):
    if not has_gpu:
        print("skipped: the framework finds no CUDA device")
        sys.exit(77)
    unittest.main(verbosity=2)
