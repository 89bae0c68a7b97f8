"""Logistic regression under MultiWorkerMirroredStrategy, or ParameterServerStrategy with `ps`."""

import argparse
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf
import weft

FEATURES = 16
BATCH = 240
RATE = 0.5


def log_loss(weights: tf.Variable, seed: tf.Tensor, shard: tf.Tensor, rows: int) -> tf.Tensor:
    """The loss on made-up rows that the seed and shard decide, so that a restart repeats them."""
    seeds = tf.random.split([seed, shard])
    x = tf.random.stateless_normal([rows, FEATURES], seeds[0])
    chance = tf.sigmoid(tf.linalg.matvec(x, tf.linspace(-1.0, 1.0, FEATURES)))
    y = tf.cast(tf.random.stateless_uniform([rows], seeds[1]) < chance, tf.float32)
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(y, tf.linalg.matvec(x, weights)))


def stepper(strategy: tf.distribute.Strategy, weights: tf.Variable) -> Callable[[int], None]:
    def gradient(step: tf.Tensor, shard: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = log_loss(weights, step, shard, BATCH)
        return tape.gradient(loss, weights)

    def on_replica(step: tf.Tensor) -> None:
        context = tf.distribute.get_replica_context()
        mine = gradient(step, context.replica_id_in_sync_group)
        weights.assign_sub(RATE * context.all_reduce("MEAN", mine))

    if isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy):
        mirrored = tf.function(lambda step: strategy.run(on_replica, (step,)))
        return lambda step: mirrored(tf.constant(step))

    coordinator = tf.distribute.coordinator.ClusterCoordinator(strategy)
    shards = tf.range(len(json.loads(os.environ["TF_CONFIG"])["cluster"]["worker"]))
    remote = tf.function(gradient)

    # The chief applies the gradients: the coordinator may run a function twice if a worker is lost.
    def coordinated(step: int) -> None:
        parts = [coordinator.schedule(remote, (tf.constant(step), shard)) for shard in shards]
        weights.assign_sub(RATE * np.mean(coordinator.fetch(parts), axis=0))

    return coordinated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    args = parser.parse_args()

    resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
    cluster = resolver.cluster_spec()
    if "ps" not in cluster.jobs:
        strategy = tf.distribute.MultiWorkerMirroredStrategy(resolver)
    elif resolver.task_type == "chief":
        strategy = tf.distribute.ParameterServerStrategy(resolver)
    else:
        tf.distribute.Server(cluster, resolver.task_type, resolver.task_id).join()
        return
    chief = os.environ["WEFT_RANK"] == "0"

    start, initial = 0, np.zeros(FEATURES, np.float32)
    if restored := weft.restored():
        with np.load(restored / "state.npz") as saved:
            start, initial = int(saved["step"]), saved["weights"]
        print(f"resumed at step {start}", flush=True)
    with strategy.scope():
        weights = tf.Variable(initial, aggregation=tf.VariableAggregation.ONLY_FIRST_REPLICA)
    train = stepper(strategy, weights)

    for step in range(start + 1, args.steps + 1):
        train(step)
        loss = float(log_loss(weights.numpy(), 0, 0, 4096))
        weft.report(step, loss=loss)
        if chief and step % 10 == 0:
            # tf.train.Checkpoint would need a file system that the chief and the servers share.
            with weft.checkpoint(step) as folder:
                np.savez(folder / "state.npz", step=step, weights=weights.numpy())
            print(f"step {step} loss {loss:.4f}", flush=True)
        time.sleep(args.pause)

    if chief:
        out = Path(os.environ["WEFT_OUTPUT_DIR"])
        np.save(out / "weights.npy", weights.numpy())
        loss = float(log_loss(weights.numpy(), 0, 0, 4096))
        metrics = {"steps": args.steps, "loss": loss, "resumed_at": start}
        (out / "metrics.json").write_text(json.dumps(metrics))


if __name__ == "__main__":
    main()
