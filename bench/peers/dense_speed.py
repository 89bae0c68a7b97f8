"""Prints the seconds that XGBoost or scikit-learn takes on a CSV file, and those of reading it.

The file is read by pandas with its fastest engine. Importing the libraries is not timed.
"""

import sys
import time

import pandas as pd
import xgboost
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA


def main() -> None:
    file, model, rounds, clusters = *sys.argv[1:3], int(sys.argv[3]), int(sys.argv[4])
    began = time.monotonic()
    rows = pd.read_csv(file, engine="pyarrow")
    reading = time.monotonic() - began
    if model == "xgboost":
        labels = rows.pop("label")
        params = {"objective": "binary:logistic", "eta": 0.3, "max_depth": 6}
        xgboost.train(params, xgboost.QuantileDMatrix(rows, labels), rounds)
    elif model == "kmeans":
        KMeans(clusters, max_iter=rounds, tol=0, random_state=1).fit(rows)
    else:
        PCA(2).fit(rows)
    print(time.monotonic() - began, reading)


if __name__ == "__main__":
    main()
