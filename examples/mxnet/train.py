"""Logistic regression on MXNet's kvstore. The scheduler, servers and workers all run this."""

import argparse
import json
import os
import time
from pathlib import Path

import kvstore
import numpy as np
import weft
from kvstore import Vector

FEATURES = 16
BATCH = 2048
RATE = 1.0
# After the weights the servers keep each worker's step, so a replacement knows where to go on.
# The last place marks a push as an update, since a replacement may push its initial values too.
WORLD = int(os.environ["DMLC_NUM_WORKER"])
SIZE = FEATURES + WORLD + 1


def update(stored: Vector, pushed: Vector) -> Vector:
    return stored + pushed if pushed[-1] else stored


def loss_and_gradient(weights: Vector, seed: int, shard: int) -> tuple[float, Vector]:
    """Works on made-up rows that the seed and shard decide, so that a restart repeats them."""
    random = np.random.default_rng([seed, shard])
    x = random.standard_normal((BATCH, FEATURES))
    y = random.logistic(size=BATCH) < x @ np.linspace(-1, 1, FEATURES)
    logits = x @ weights
    loss = np.mean(np.logaddexp(0, logits) - y * logits)
    gradient = x.T @ (1 / (1 + np.exp(-logits)) - y) / BATCH
    return float(loss), gradient.astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    parser.add_argument("--kvstore", choices=["dist_sync", "dist_async"], default="dist_sync")
    args = parser.parse_args()
    if os.environ["DMLC_ROLE"] != "worker":
        kvstore.serve(SIZE, update)
        return
    # The kvstore's own rank is the scheduler's choice, and need not be the one whose files count.
    rank = int(os.environ["WEFT_RANK"])

    state = np.zeros(SIZE, np.float32)
    if restored := weft.restored():
        with np.load(restored / "state.npz") as saved:
            state[:FEATURES], state[FEATURES:-1] = saved["weights"], saved["step"]
    store = kvstore.Worker(args.kvstore, state)
    state = store.pull()
    start = int(state[FEATURES + rank])
    if start:
        print(f"resumed at step {start}", flush=True)

    change = np.zeros(SIZE, np.float32)
    change[FEATURES + rank] = change[-1] = 1
    for step in range(start + 1, args.steps + 1):
        loss, gradient = loss_and_gradient(state[:FEATURES], step, rank)
        change[:FEATURES] = -RATE / WORLD * gradient
        store.push(change)
        state = store.pull()
        weft.report(step, loss=loss)
        if rank == 0 and step % 10 == 0:
            with weft.checkpoint(step) as folder:
                np.savez(folder / "state.npz", step=step, weights=state[:FEATURES])
            print(f"step {step} loss {loss:.4f}", flush=True)
        time.sleep(args.pause)

    # Under dist_async the others may not have made their last steps yet.
    store.barrier()
    if rank == 0:
        weights = store.pull()[:FEATURES]
        out = Path(os.environ["WEFT_OUTPUT_DIR"])
        np.save(out / "weights.npy", weights)
        loss, _ = loss_and_gradient(weights, 0, 0)
        metrics = {"steps": args.steps, "loss": loss, "resumed_at": start}
        (out / "metrics.json").write_text(json.dumps(metrics))
    store.close()


if __name__ == "__main__":
    main()
