"""Prints Spark MLlib's seconds to a held-out log loss, and the loss that it reached.

The time is start-up, loading, and the one fit with the fewest iterations that gets there.
"""

import sys
import time

from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.sql import SparkSession


def main() -> None:
    training, held_out, features, goal = *sys.argv[1:4], float(sys.argv[4])
    began = time.monotonic()
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.memory", "6g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .getOrCreate()
    )
    reader = spark.read.format("libsvm").option("numFeatures", features)
    rows = reader.load(training).cache()
    # liblinear's C = 0.1, which suits this data.
    penalty = 10 / rows.count()
    loading = time.monotonic() - began
    for iterations in (5, 10, 15, 20, 30, 50):
        began = time.monotonic()
        model = LogisticRegression(maxIter=iterations, regParam=penalty, standardization=False)
        fitted = model.fit(rows)
        seconds = loading + time.monotonic() - began
        scored = fitted.transform(reader.load(held_out))
        loss = MulticlassClassificationEvaluator(metricName="logLoss").evaluate(scored)
        if loss <= goal:
            break
    print(seconds, loss, iterations)


if __name__ == "__main__":
    main()
