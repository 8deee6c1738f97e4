"""Fits a wave with a small network whose activation is a custom operator: Snake, x + sin(a x)^2 / a.

The operator and its gradient are portable kernels. On a GPU they run on PyTorch's current stream, with no copy and no
sync, so the whole training step is captured as a CUDA graph. Without one they run on the best OpenCL device.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import libinterop as li
import torch

SOURCE = """
#include <math.h>

/* Dimension 0 is the channel, and dimension 1 the sample. */
INTEROP_KERNEL void forward(INTEROP_GLOBAL float *y, INTEROP_GLOBAL const float *x, INTEROP_GLOBAL const float *a) {
  const size_t channel = interop_global_id(0), i = interop_global_id(1) * interop_global_size(0) + channel;
  const float s = sinf(a[channel] * x[i]);
  y[i] = x[i] + s * s / a[channel];
}

INTEROP_KERNEL void backward(INTEROP_GLOBAL float *dx, INTEROP_GLOBAL float *da, INTEROP_GLOBAL const float *dy,
                             INTEROP_GLOBAL const float *x, INTEROP_GLOBAL const float *a) {
  const size_t channel = interop_global_id(0), i = interop_global_id(1) * interop_global_size(0) + channel;
  const float rate = a[channel], s = sinf(rate * x[i]), slope = sinf(2 * rate * x[i]);
  dx[i] = dy[i] * (1 + slope);
  interop_atomic_add(da + channel, dy[i] * (x[i] * slope - s * s / rate) / rate);
}
"""


@functools.cache
def build(device: li.Device) -> dict[str, li.Kernel]:
    program = li.Program(device, SOURCE)
    return {name: program.kernel(name) for name in ("forward", "backward")}


@functools.cache
def queue_of(stream: torch.cuda.Stream | None) -> li.Queue:
    return li.Queue("opencl") if stream is None else li.Queue.borrow(stream)


def launch(name: str, x: torch.Tensor, *args: object) -> None:
    queue = queue_of(torch.cuda.current_stream(x.device) if x.is_cuda else None)
    queue.launch(build(queue.device)[name], (x.shape[1], x.shape[0]), *args)


class Snake(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, x: torch.Tensor, a: torch.Tensor) -> torch.Tensor:  # noqa: ANN401
        x = x.contiguous()
        y = torch.empty_like(x)
        launch("forward", x, li.write(y, discard=True), li.read(x), li.read(a))
        context.save_for_backward(x, a)
        return y

    @staticmethod
    def backward(context: Any, dy: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:  # noqa: ANN401
        x, a = context.saved_tensors
        dx, da = torch.empty_like(x), torch.zeros_like(a)
        launch("backward", x, li.write(dx, discard=True), da, li.read(dy.contiguous()), li.read(x), li.read(a))
        return dx, da


def check_against_autograd(device: str) -> None:
    x = torch.randn(37, 5, device=device, requires_grad=True)
    a = (torch.rand(5, device=device) + 0.5).requires_grad_()
    ours, theirs = Snake.apply(x, a), x + torch.sin(a * x) ** 2 / a
    dy = torch.randn_like(x)
    results = [(y, *torch.autograd.grad(y, (x, a), dy)) for y in (ours, theirs)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


def as_graph(step: Callable[[], None]) -> Callable[[], None]:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()  # PyTorch sets up its optimizer and libraries in the first step, which a capture can't hold
    with torch.cuda.graph(graph, stream=stream):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def main() -> int:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    check_against_autograd(device)

    x = torch.linspace(-2, 2, 256, device=device).unsqueeze(1)
    target = torch.sin(4 * x) + x / 2
    first, last = torch.nn.Linear(1, 32, device=device), torch.nn.Linear(32, 1, device=device)
    a = torch.nn.Parameter(torch.full((32,), 2.0, device=device))
    optimizer = torch.optim.Adam([*first.parameters(), *last.parameters(), a], 0.02, capturable=device == "cuda")
    losses = torch.zeros((), device=device)

    def step() -> None:
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(last(Snake.apply(first(x), a)), target)
        loss.backward()
        optimizer.step()
        losses.copy_(loss.detach())

    train = as_graph(step) if device == "cuda" else step
    for index in range(401):
        train()
        if index % 100 == 0:
            print(f"step {index} on {device}: loss {losses.item():.5f}")
    return 0 if losses.item() < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
