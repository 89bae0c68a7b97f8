"""Prints the milliseconds that PyTorch takes for a gradient on the first GPU, in float32.

Arguments: the milliseconds to measure for, and cases as MODEL:ROWS:COLUMNS:CHOICES:HIDDEN.
Each case has four figures. In the first two the batch and the weights are copied up from pinned
memory, and the gradient down; in the others all stays on the GPU. The second of each pair
replays a CUDA graph of the step.
"""

import itertools
import sys
import time
from collections.abc import Callable

import torch
from torch.nn import functional

FACTORS = 8
CLASSES = 10


def layers(widths: list[int]) -> torch.nn.Sequential:
    parts: list[torch.nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        parts += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU(inplace=True)]
    return torch.nn.Sequential(*parts[:-1])


class Mlp(torch.nn.Module):
    def __init__(self, rows: int, columns: int, hidden: list[int]) -> None:
        super().__init__()
        self.layers = layers([columns, *hidden, CLASSES])
        self.batch = [torch.rand(rows, columns) * 2 - 1, torch.arange(rows) % 2]

    def forward(self, values: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(self.layers(values), labels, reduction="sum")


class DeepFm(torch.nn.Module):
    def __init__(self, rows: int, columns: int, choices: int, hidden: list[int]) -> None:
        super().__init__()
        # A feature's linear weight and its factors, so that one look-up serves both.
        self.table = torch.nn.Parameter(torch.randn(columns * choices, 1 + FACTORS) / 100)
        self.layers = layers([columns * FACTORS, *hidden, 1])
        slots = (
            torch.randint(choices, (rows * columns,)) + torch.arange(columns).repeat(rows) * choices
        )
        self.batch = [slots, torch.rand(rows, columns, 1) * 2 - 1, torch.arange(rows) % 2.0]

    def forward(
        self, slots: torch.Tensor, values: torch.Tensor, labels: torch.Tensor
    ) -> torch.Tensor:
        found = self.table.index_select(0, slots).view(*values.shape[:2], -1) * values
        factors = found[:, :, 1:]
        pairs = (factors.sum(1).square() - factors.square().sum(1)).sum(1) / 2
        scores = found[:, :, 0].sum(1) + pairs + self.layers(factors.flatten(1))[:, 0]
        return functional.binary_cross_entropy_with_logits(scores, labels, reduction="sum")


def millis(step: Callable[[], None], window: float) -> float:
    step()
    for _window in ("warm-up", "timed"):
        torch.cuda.synchronize()
        began, steps = time.monotonic(), 0
        while time.monotonic() - began < window:
            step()
            torch.cuda.synchronize()
            steps += 1
    return (time.monotonic() - began) * 1000 / steps


def figures(model: Mlp | DeepFm, window: float) -> list[float]:
    weights = list(model.cuda().parameters())
    batch = [part.cuda() for part in model.batch]
    up = [part.detach() for part in batch + weights]
    sources = [part.cpu().pin_memory() for part in up]
    targets = [part.detach().cpu().pin_memory() for part in weights]

    def resident() -> None:
        torch.autograd.grad(model(*batch), weights)

    def with_copies() -> None:
        for part, source in zip(up, sources, strict=True):
            part.copy_(source, non_blocking=True)
        for target, gradient in zip(
            targets, torch.autograd.grad(model(*batch), weights), strict=True
        ):
            target.copy_(gradient, non_blocking=True)

    found = []
    for step in (with_copies, resident):
        found.append(millis(step, window))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        found.append(millis(graph.replay, window))
    return found


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    found = []
    for case in sys.argv[2:]:
        name, *sizes, widths = case.split(":")
        rows, columns, choices = map(int, sizes)
        hidden = [int(width) for width in widths.split(",")]
        model = (
            Mlp(rows, columns, hidden) if name == "mlp" else DeepFm(rows, columns, choices, hidden)
        )
        found += figures(model, int(sys.argv[1]) / 1000)
    print(*found)


if __name__ == "__main__":
    main()
