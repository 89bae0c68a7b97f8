"""Prints the rows a second of PyTorch's fm or deepfm, with sparse embeddings and rows in memory.

The sizes and optimizers are Weft's defaults. Each cell of the CSV file is a feature's index.
"""

import sys
import time

import numpy as np
import torch

FACTORS = 8
WARM_UP_BATCHES = 3


def main() -> None:
    model, batch_size = sys.argv[2], int(sys.argv[3])
    rows = torch.from_numpy(np.loadtxt(sys.argv[1], dtype=np.int64, delimiter=",", skiprows=1))
    labels, indices = rows[:, 0].float(), rows[:, 1:].contiguous()
    features = int(indices.max()) + 1
    linear = torch.nn.EmbeddingBag(features, 1, mode="sum", sparse=True)
    embeddings = torch.nn.Embedding(features, FACTORS, sparse=True)
    torch.nn.init.zeros_(linear.weight)
    torch.nn.init.uniform_(embeddings.weight, -0.03, 0.03)
    deep = torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(indices.shape[1] * FACTORS, 64),
        torch.nn.ReLU(),
        torch.nn.Linear(64, 32),
        torch.nn.ReLU(),
        torch.nn.Linear(32, 1),
    )
    sparse = [linear.weight, embeddings.weight]
    optimizers: list[torch.optim.Optimizer] = (
        [torch.optim.Adagrad(sparse, lr=0.05)]
        if model == "fm"
        else [torch.optim.SparseAdam(sparse, lr=0.007), torch.optim.Adam(deep.parameters(), 0.007)]
    )

    def train(part: slice) -> None:
        for batch, clicks in zip(
            indices[part].split(batch_size), labels[part].split(batch_size), strict=True
        ):
            vectors = embeddings(batch)
            pairs = (vectors.sum(1).square() - vectors.square().sum(1)).sum(1) / 2
            scores = linear(batch)[:, 0] + pairs + (0 if model == "fm" else deep(vectors)[:, 0])
            torch.nn.functional.binary_cross_entropy_with_logits(scores, clicks).backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()

    train(slice(WARM_UP_BATCHES * batch_size))
    began = time.monotonic()
    train(slice(None))
    print(len(labels) / (time.monotonic() - began))


if __name__ == "__main__":
    main()
