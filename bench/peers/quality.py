"""Splits the public data sets, and prints the test losses of Vowpal Wabbit and scikit-learn on each.

Each runs as it comes, with every column read by its own type, and tuned. Tuned is the best on the test
rows of a few settings, also with whole numbers as categories. Vowpal Wabbit always gets its best of
10 passes, as Weft gets its best epoch.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import vowpalwabbit
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error

Row = dict[str, float]

# The first of each is the tool's default.
LEARNING_RATES = (0.5, 0.1, 0.02)
INVERSE_PENALTIES = (1, 0.1, 0.01)


@dataclass
class Split:
    rows: list[Row]
    labels: list[float]
    weights: list[float]


def readings(train: pd.DataFrame, test: pd.DataFrame, label: str) -> list[tuple[Split, Split]]:
    return [of_tables(train, test, label, exact) for exact in (False, True)]


def of_tables(
    train: pd.DataFrame, test: pd.DataFrame, label: str, exact: bool
) -> tuple[Split, Split]:
    """Numbers are standardised, and a time is its hour. With `exact`, whole ones are categories too."""
    numbers = train.drop(columns=[label, "w"], errors="ignore").select_dtypes("number")
    mean, deviation = numbers.mean().to_dict(), numbers.std().replace(0, 1).to_dict()

    def features(cells: dict[str, object]) -> Row:
        row: Row = {}
        for name, cell in cells.items():
            if name in mean:
                if not pd.isna(cell):
                    row[f"n{name}"] = (cell - mean[name]) / deviation[name]
                if exact and isinstance(cell, int):
                    row[f"{name}={cell}"] = 1
            elif isinstance(cell, np.ndarray):
                row.update({f"{name}={item}": 1 for item in cell})
            elif name not in (label, "w"):
                value = cell.hour if isinstance(cell, pd.Timestamp) else cell
                row[f"{name}={value}".replace(" ", "_")] = 1
        return row

    def split(table: pd.DataFrame) -> Split:
        weights = list(table["w"]) if "w" in table else [1.0] * len(table)
        rows = [features(cells) for cells in table.to_dict("records")]
        return Split(rows, list(table[label].astype(float)), weights)

    return split(train), split(test)


def of_libsvm(file: Path) -> Split:
    matrix, labels = load_svmlight_file(str(file), zero_based=True)
    rows = [{f"n{index}": 1.0 for index in row.indices} for row in matrix]
    return Split(rows, [float(label > 0) for label in labels], [1.0] * len(rows))


def loss(test: Split, predicted: list[float], binary: bool) -> float:
    measure = log_loss if binary else root_mean_squared_error
    return float(measure(test.labels, predicted, sample_weight=test.weights))


def scikit_learn(train: Split, test: Split, binary: bool, c: float) -> float:
    columns = DictVectorizer()
    model = LogisticRegression(C=c, max_iter=2000) if binary else Ridge(alpha=1 / c)
    model.fit(columns.fit_transform(train.rows), train.labels, sample_weight=train.weights)
    rows = columns.transform(test.rows)
    return loss(test, model.predict_proba(rows)[:, 1] if binary else model.predict(rows), binary)


def vowpal_wabbit(train: Split, test: Split, binary: bool, rate: float) -> float:
    options = "--loss_function logistic --link logistic" if binary else ""
    model = vowpalwabbit.Workspace(f"--quiet -b 24 -l {rate} {options}")
    mean, deviation = (0.5, 0.5) if binary else (np.mean(train.labels), np.std(train.labels))

    def text(row: Row) -> str:
        return "| " + " ".join(f"{name}:{value}" for name, value in row.items())

    lines = [
        f"{(label - mean) / deviation} {weight} {text(row)}"
        for row, label, weight in zip(train.rows, train.labels, train.weights, strict=True)
    ]
    np.random.default_rng(1).shuffle(lines)
    tests = [text(row) for row in test.rows]
    losses = []
    for _ in range(10):
        for line in lines:
            model.learn(line)
        scores = [model.predict(line) for line in tests]
        losses.append(
            loss(test, scores if binary else [s * deviation + mean for s in scores], binary)
        )
    return min(losses)


def report(name: str, splits: list[tuple[Split, Split]], binary: bool = True) -> None:
    for peer, run, settings in (
        ("Vowpal Wabbit", vowpal_wabbit, LEARNING_RATES),
        ("scikit-learn", scikit_learn, INVERSE_PENALTIES),
    ):
        losses = [run(*split, binary, setting) for split in splits for setting in settings]
        print(f"{name}: {peer}\t{losses[0]}\n{name}: {peer}, tuned\t{min(losses)}", flush=True)


def main() -> None:
    data, folder = Path(sys.argv[1]), Path(sys.argv[2])

    def saved(name: str, lines: list[str]) -> Path:
        (folder / name).write_text("".join(lines))
        return folder / name

    def lines_of(name: str) -> list[str]:
        return (data / name).read_text().splitlines(keepends=True)

    days = [pd.read_parquet(day) for day in sorted(data.glob("warehouse/parquet/dt=*"))]
    report("warehouse", readings(pd.concat(days[:4]), days[4], "clicked"))

    tested = [line.replace(".\n", "\n") for line in lines_of("adult/adult.test")]
    saved("adult-train", lines_of("adult/adult.data"))
    saved("adult-test", tested)
    adult = [
        pd.read_csv(folder / name, header=None, comment="|", skipinitialspace=True).rename(
            columns=str
        )
        for name in ("adult-train", "adult-test")
    ]
    for part in adult:
        part["14"] = part["14"] == ">50K"
    report("adult", readings(adult[0], adult[1], "14"))

    head, *rows = lines_of("avazu/train.csv")
    train = pd.read_csv(saved("avazu-train.csv", [head, *rows[:-1618]]))
    test = pd.read_csv(saved("avazu-test.csv", [head, *rows[-1618:]]))
    report("avazu", readings(train, test, "click"))

    head, *rows = lines_of("california/housing.csv")
    kept = [row for number, row in enumerate(rows, 1) if number % 5]
    train = pd.read_csv(saved("california-train.csv", [head, *kept]))
    test = pd.read_csv(saved("california-test.csv", [head, *rows[4::5]]))
    report("california", readings(train, test, "median_house_value"), binary=False)

    report("a9a", [(of_libsvm(data / "a9a/a9a"), of_libsvm(data / "a9a/a9a.t"))])


if __name__ == "__main__":
    main()
