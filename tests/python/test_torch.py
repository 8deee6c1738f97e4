"""What is particular to PyTorch and CuPy on a GPU."""

import gc
import runpy
from pathlib import Path

import libinterop as li
import pytest
from frameworks import CuPy, Torch, import_framework
from kernels import Kernels
from numpy.testing import assert_array_equal
from test_cuda_frameworks import check_order

EXAMPLE = Path(__file__).parents[2] / "examples/torch_operator/train.py"


@pytest.fixture(scope="module")
def torch():
    return Torch().torch


@pytest.fixture(scope="module")
def kernels(torch):
    return Kernels(li.Device("cuda:0"))


def test_the_example_trains():
    import_framework("torch")
    assert runpy.run_path(str(EXAMPLE))["main"]() == 0


@pytest.mark.parametrize("allocator", ["native", "cudaMallocAsync"])
def test_a_graph_with_a_temporary(torch, run_script, monkeypatch, allocator):
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", f"backend:{allocator}")
    assert run_script("""
        import torch
        own = li.Queue("cuda:0")
        increment, total, graph = Kernels(own).increment, torch.zeros(1000, device="cuda"), torch.cuda.CUDAGraph()
        total += total + 0
        with torch.cuda.graph(graph):
            temporary = total + 1
            for queue in (own, li.Queue.borrow(torch.cuda.current_stream())):
                queue.launch(increment, 1000, temporary)
            total.copy_(temporary)
            del temporary
        for _ in range(3):
            graph.replay()
        print(torch.cuda.get_allocator_backend(), total.unique().item())
    """) == f"{allocator} 9.0"  # fmt: skip


@pytest.mark.parametrize("how", ["stream", "current"])
def test_a_green_context(torch, kernels, how):
    if not hasattr(torch.cuda, "green_contexts"):
        pytest.skip("this PyTorch has no GreenContext")
    torch.zeros(1, device="cuda")  # starts the primary context
    green = torch.cuda.green_contexts.GreenContext.create(num_sms=16, device_id=0)
    if how == "stream":
        with torch.cuda.stream(green.Stream()):
            check_order(Torch(), li.Queue.borrow(torch.cuda.current_stream()), kernels)
    else:
        green.set_context()
        try:
            check_order(Torch(), li.Queue.borrow(torch.cuda.current_stream()), kernels)
        finally:
            green.pop_context()
    gc.collect()


def test_tensors_whose_memory_isnt_their_values_are_refused(torch, kernels):
    queue, x = li.Queue.borrow(torch.cuda.current_stream()), torch.zeros(4, 4, device="cuda")
    queue.launch(kernels.increment, 16, x)
    for wrong in (x.T, x[:1].expand(4, 4), torch.ones(1, dtype=torch.complex64, device="cuda").conj().imag):
        with pytest.raises(li.ArgumentError, match=r"args\[0\]"):
            queue.launch(kernels.increment, 1, wrong)


@pytest.mark.parametrize("memory", ["device", "pinned", "managed", "shareable"])
def test_torch_takes_every_kind_of_buffer(torch, memory):
    queue = li.Queue("cuda:0")
    queue.fill(z := li.Buffer(queue, (2, 3), torch.bfloat16, memory=memory), b"\x80\x3f")
    tensor = torch.from_dlpack(z)
    assert (tensor.dtype, tensor.shape, tensor.is_cuda) == (torch.bfloat16, (2, 3), memory != "pinned")
    assert tensor.sum().item() == 6


def test_torch_works_on_our_stream(torch, kernels):
    queue = li.Queue("cuda:0")
    with torch.cuda.stream(torch.cuda.ExternalStream(queue.native)):
        assert li.Queue.borrow(torch.cuda.current_stream()) is queue
        check_order(Torch(), queue, kernels)
    torch.cuda.synchronize()
    torch.cuda.empty_cache()  # while the stream of its blocks is alive


def test_cupy_takes_the_array_interface_and_lends_its_kernel(kernels):
    cupy, queue = CuPy().cupy, li.Queue("cuda:0")
    raw = cupy.RawKernel('extern "C" __global__ void halve(float *x) { x[threadIdx.x] /= 2; }', "halve")
    queue.fill(z := li.Buffer(queue, 8), 6)
    queue.launch(li.Kernel.borrow(raw.kernel, queue), 8, z, group=8)
    assert_array_equal(cupy.asarray(z).get(), 3)
