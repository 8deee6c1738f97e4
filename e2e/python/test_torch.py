"""PyTorch's streams, tensors and graphs."""

import unittest

import torch
from cuda_cases import CudaCases, main


class PyTorch(CudaCases, unittest.TestCase):
    from_dlpack = staticmethod(torch.from_dlpack)
    bytes_in_use = staticmethod(torch.cuda.memory_allocated)

    def zeros(self, count):
        return torch.zeros(count, dtype=torch.float32, device="cuda")

    def address(self, array):
        return array.data_ptr()

    def to_numpy(self, array):
        return array.cpu().numpy()

    def current_stream(self):
        return torch.cuda.current_stream().cuda_stream

    def side_stream(self):
        return torch.cuda.stream(torch.cuda.Stream())

    def occupy_stream(self, cycles):
        torch.cuda._sleep(cycles)
        event = torch.cuda.current_stream().record_event()
        return lambda: not event.query()

    def capture(self, work):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work()
        return graph.replay


if __name__ == "__main__":
    main(torch.cuda.is_available())
