"""Prints the rows a second of PyTorch's Adam step on a 784-256-128-10 network."""

import sys
import time

import torch


def main() -> None:
    threads, rows, seconds = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    torch.set_num_threads(threads)
    network = torch.nn.Sequential(
        torch.nn.Linear(784, 256),
        torch.nn.ReLU(),
        torch.nn.Linear(256, 128),
        torch.nn.ReLU(),
        torch.nn.Linear(128, 10),
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=0.001)
    features, labels = torch.rand(rows, 784) * 2 - 1, torch.arange(rows) % 2
    # Or the moments of quiet units would slow it down, as they do not slow Weft.
    torch.set_flush_denormal(True)
    for _window in ("warm-up", "timed"):
        began, steps = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(features), labels).backward()
            optimizer.step()
            steps += 1
    print(steps * rows / (time.monotonic() - began))


if __name__ == "__main__":
    main()
