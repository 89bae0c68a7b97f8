"""What ScoringIT has other tools do. The first argument names a function, and the rest are its."""

import json
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn import calibration, metrics


def write(file, rows, seed):
    """A table with every kind of column. A third of the rows are one of a few, so scores tie."""
    random, rows = np.random.default_rng(int(seed)), int(rows)
    like = np.where(random.random(rows) < 1 / 3, random.integers(20, size=rows), np.arange(rows))
    user = (2000 ** random.random(rows)).astype(np.int64)[like] - 1
    site = random.integers(6, size=rows)[like]
    bid = random.normal(size=rows)[like]
    hours = random.integers(24 * 9, size=rows)[like]
    effect = bid + site / 3 + (user % 3) / 2 + np.sin(hours / 24 * 2 * np.pi) - 2
    start = datetime(2026, 1, 1, tzinfo=UTC)
    columns = {
        "y": (random.random(rows) < 1 / (1 + np.exp(-effect))).astype(np.int32),
        "kind": np.array(["low", "mid", "top"])[
            np.digitize(effect + random.normal(size=rows), [-1, 0])
        ],
        "amount": 100 + 10 * (effect + random.normal(size=rows)),
        "w": random.choice([0.5, 1, 3], size=rows),
        "user": user * 9007199254740993 % 2**62,
        "site": [None if each == 5 else f"é{each}" for each in site],
        "offer": [{"bid": None if abs(x) > 2 else x, "firm": bool(x > 0)} for x in bid],
        "at": pa.array([start + timedelta(hours=int(h)) for h in hours], pa.timestamp("us", "UTC")),
        "tags": [[f"t{each}", "all"][: each % 3] for each in user],
        "place": [[x / 2, float(each)] for x, each in zip(bid, site, strict=True)],
        "counts": pa.array(
            [[(f"k{each % 4}", 100.0 * each)] for each in site], pa.map_(pa.string(), pa.float64())
        ),
        "row": pa.array(range(rows), pa.int32()),
        "price": pa.array([Decimal(i) / 100 for i in range(rows)], pa.decimal128(12, 2)),
        "day": [date(2026, 1, 1) + timedelta(days=i % 9) if i % 7 else None for i in range(rows)],
        "cents": pa.array([Decimal(-i % 999) / 100 for i in range(rows)], pa.decimal128(5, 2)),
        "wide": pa.array([Decimal(-(i**4)) for i in range(rows)], pa.decimal128(30, 4)),
        "tiny": (site - 3).astype(np.int8),
        "flag": bid > 0,
        "single": bid.astype(np.float32),
        "raw": [bytes([255, each]) for each in site],
        "clock": pa.array(hours * 1001, pa.timestamp("ms")),
    }
    pq.write_table(pa.table(columns), file, row_group_size=20_000)


def measure(file, predictions, label, weight):
    """Prints scikit-learn's figures, under the names that a summary gives them."""
    table, said = pq.read_table(file).to_pandas(), pq.read_table(predictions).to_pandas()
    y = table[label]
    w = table[weight] if weight in table else np.ones(len(table))
    weighted = {"sample_weight": w}
    if label == "amount":
        p = said["prediction"]
        figures = {
            "rmse": metrics.root_mean_squared_error(y, p, **weighted),
            "mae": metrics.mean_absolute_error(y, p, **weighted),
            "r2": metrics.r2_score(y, p, **weighted),
        }
    else:
        p = said.filter(like="probability").to_numpy().squeeze()
        figures = {
            "logloss": metrics.log_loss(y, p, **weighted),
            "accuracy": metrics.accuracy_score(y.astype(str), said["prediction"], **weighted),
        }
    if label == "kind":
        matrix = metrics.confusion_matrix(y, said["prediction"], **weighted)
        figures["confusion"] = {"matrix": matrix.tolist()}
    if label == "y":
        groups = table.assign(p=p, w=w).groupby("user")
        aucs = [
            metrics.roc_auc_score(rows.y, rows.p, sample_weight=rows.w)
            for _, rows in groups
            if rows.y.nunique() == 2
        ]
        figures |= {
            "auc": metrics.roc_auc_score(y, p, **weighted),
            "prAuc": metrics.average_precision_score(y, p, **weighted),
            "groupAuc": np.mean(aucs),
            "groups": len(aucs),
            "calibration": {
                "predicted": np.average(p, weights=w),
                "observed": np.average(y, weights=w),
            },
        }
        # calibration_curve takes no weights, so each row is repeated by twice its weight.
        times = (2 * np.asarray(w)).astype(int) if weight in table else 1
        curve = calibration.calibration_curve(
            np.repeat(y, times), np.repeat(p, times), n_bins=10, strategy="quantile"
        )
        figures["calibration"]["deciles"] = [
            {"observed": observed, "predicted": predicted}
            for observed, predicted in zip(*curve, strict=True)
        ]
    print(json.dumps(figures))


def scores_in(predictions):
    said = pq.read_table(predictions).to_pandas()
    numbers = said.filter(like="probability")
    return (said[["prediction"]] if numbers.empty else numbers).to_numpy()


def score_in_python(examples, model, file, predictions):
    sys.path.insert(0, examples)
    from score import Model

    loaded = Model(model)
    rows = pq.read_table(file).slice(0, 2000).flatten().to_pylist()
    mine = [loaded.score(row) for row in rows]
    np.testing.assert_allclose(mine, scores_in(predictions)[:2000], rtol=1e-5, atol=1e-5)


def compare_with_spark(scored, predictions):
    theirs = pq.read_table(scored).to_pandas().sort_values("row")
    np.testing.assert_allclose(np.stack(theirs["scores"]), scores_in(predictions), rtol=1e-12)
    assert list(theirs["prediction"]) == pq.read_table(predictions)["prediction"].to_pylist()


def read_in_spark(file, predictions, ids):
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
    names = ids.split(",")
    given, said = spark.read.parquet(file).select(names), spark.read.parquet(predictions)
    assert said.dtypes == [*given.dtypes, ("prediction", "string"), ("probability", "double")]
    assert said.select(names).exceptAll(given).isEmpty() and said.count() == given.count()


def spark_home():
    import pyspark

    print(Path(pyspark.__file__).parent)


globals()[sys.argv[1]](*sys.argv[2:])
