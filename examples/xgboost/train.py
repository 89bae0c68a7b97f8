"""Boosted trees on LibSVM lines (`label index:value ...`), each worker reading its own share."""

import argparse
import json
import os
import time
from pathlib import Path

import weft
import xgboost as xgb
from scipy.sparse import csr_matrix

PARAMETERS = {"objective": "binary:logistic", "eval_metric": "logloss", "max_depth": 4, "eta": 0.1}


def read_share(features: int) -> xgb.DMatrix:
    labels: list[bool] = []
    indices: list[int] = []
    values: list[float] = []
    row_starts = [0]
    for split in weft.splits():
        for line in filter(str.strip, split.lines()):
            label, *pairs = line.split()
            labels.append(float(label) > 0)
            for pair in pairs:
                index, value = pair.split(":")
                if not 0 <= int(index) < features:
                    raise ValueError(f"index {index} does not fit --features {features}: {line}")
                indices.append(int(index))
                values.append(float(value))
            row_starts.append(len(indices))
    rows = csr_matrix((values, indices, row_starts), shape=(len(labels), features))
    return xgb.DMatrix(rows, label=labels)


def log_loss(booster: xgb.Booster, share: xgb.DMatrix) -> float:
    """The loss over all workers' rows. It is a collective call, so every worker must make it."""
    return float(booster.eval(share).rpartition(":")[2])


def train(share: xgb.DMatrix, steps: int, pause: float) -> None:
    first = os.environ["WEFT_RANK"] == "0"
    restored = weft.restored()
    booster = xgb.Booster(PARAMETERS, [share], restored / "model.ubj" if restored else None)
    start = booster.num_boosted_rounds()
    if restored:
        print(f"resumed at step {start}", flush=True)

    for step in range(start + 1, steps + 1):
        booster.update(share, step - 1)
        loss = log_loss(booster, share)
        weft.report(step, loss=loss)
        if first and step % 10 == 0:
            with weft.checkpoint(step) as folder:
                booster.save_model(folder / "model.ubj")
            print(f"step {step} loss {loss:.4f}", flush=True)
        time.sleep(pause)

    metrics = {"steps": steps, "loss": log_loss(booster, share), "resumed_at": start}
    if first:
        out = Path(os.environ["WEFT_OUTPUT_DIR"])
        booster.save_model(out / "model.ubj")
        (out / "metrics.json").write_text(json.dumps(metrics))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, required=True, help="every index is below this")
    parser.add_argument("--steps", type=int, default=100, help="boosting rounds")
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    args = parser.parse_args()

    # XGBoost does not read these variables by itself.
    with xgb.collective.CommunicatorContext(
        dmlc_tracker_uri=os.environ["DMLC_TRACKER_URI"],
        dmlc_tracker_port=int(os.environ["DMLC_TRACKER_PORT"]),
        dmlc_worker_port=int(os.environ["DMLC_WORKER_PORT"]),
        dmlc_task_id=os.environ["DMLC_TASK_ID"],
    ):
        train(read_share(args.features), args.steps, args.pause)


if __name__ == "__main__":
    main()
