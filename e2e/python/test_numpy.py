"""NumPy arrays in and out by DLPack, with kernels on $INTEROP_DEVICE or the best device."""

import unittest
import weakref

import numpy as np
from interop import READ, READ_WRITE, WRITE, Buffer, Error, Kernel, Queue, Tensor
from kernels import SOURCE
from numpy.testing import assert_array_equal

SPEAKS_VERSIONED = np.lib.NumpyVersion(np.__version__) >= "2.2.0"


def numbers(count):
    return np.arange(count, dtype=np.float32)


class NumPy(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.queue = Queue.create()
        cls.increment = Kernel.build(cls.queue, SOURCE, "increment")
        cls.twice = Kernel.build(cls.queue, SOURCE, "twice")

    def doubled(self, array):
        result = Buffer.create(self.queue, array.size)
        with Buffer.from_dlpack(None, array) as x:
            self.queue.launch(self.twice, x.count, (result, WRITE), (x, READ))
        return result

    def test_a_kernel_updates_a_slice_in_place(self):
        array = numbers(100)
        with Buffer.from_dlpack(None, array[1:99]) as x:
            self.queue.launch(self.increment, x.count, (x, READ_WRITE))
        assert_array_equal(array, [0, *range(2, 100), 99])

    def test_a_reversed_array_comes_back_as_the_same_memory(self):
        array = numbers(24).reshape(4, 6)[::-1, 1::2]
        with Buffer.from_dlpack(None, array) as x:
            self.assertEqual(x.count, 23)
            back = np.from_dlpack(Tensor(x, (4, 3), (-6, 2)))
        self.assertEqual((back.ctypes.data, back.strides), (array.ctypes.data, array.strides))

    def test_a_result_outlives_its_buffer(self):
        with self.doubled(numbers(12)) as y:
            result = np.from_dlpack(Tensor(y, (3, 4)))
        assert_array_equal(result, 2 * numbers(12).reshape(3, 4))

    def test_a_buffer_outlives_its_result(self):
        with self.doubled(numbers(12)) as y:
            self.assertEqual(np.from_dlpack(Tensor(y, (12,))).sum(), 132)
            self.queue.launch(self.increment, 12, (y, READ_WRITE))
            assert_array_equal(np.from_dlpack(Tensor(y, (12,))), 2 * numbers(12) + 1)

    def test_an_array_lives_until_its_last_user_is_gone(self):
        array = numbers(8)
        alive = weakref.ref(array)
        with Buffer.from_dlpack(None, array) as x:
            del array
            self.queue.launch(self.increment, 8, (x, READ_WRITE))
            back = np.from_dlpack(Tensor(x, (8,)))
            Tensor(x, (8,)).__dlpack__()  # which nobody consumes
        self.assertIsNotNone(alive())
        assert_array_equal(back, numbers(8) + 1)
        del back
        self.assertIsNone(alive())

    def test_an_empty_array_makes_the_round_trip(self):
        with Buffer.from_dlpack(None, np.empty((0, 3), np.float32)) as x:
            self.assertEqual(x.count, 0)
            self.assertEqual(np.from_dlpack(Tensor(x, (0, 3))).shape, (0, 3))

    @unittest.skipUnless(SPEAKS_VERSIONED, "install numpy 2.2 or later")
    def test_a_read_only_array_stays_so(self):
        array = numbers(8)
        array.flags.writeable = False
        assert_array_equal(np.from_dlpack(Tensor(self.doubled(array), (8,))), 2 * array)
        with Buffer.from_dlpack(None, array) as x:
            self.assertRaises(Error, self.queue.launch, self.increment, 8, (x, READ_WRITE))
            self.assertFalse(np.from_dlpack(Tensor(x, (8,), access=READ)).flags.writeable)


if __name__ == "__main__":
    unittest.main(verbosity=2)
