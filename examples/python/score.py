"""Scores a table's row from a saved model's files, with no Java.

    pip install numpy safetensors mmh3

    model = Model("models/clicks/model")
    model.score({"user_id": 17, "site": "news", "tags": ["a", "b"], "ts": datetime.now(UTC)})

It takes logistic, linear, softmax and fm. A cell is None, a number, a boolean, a text, a date or
datetime, a list or a dict, as pyarrow's `to_pylist` gives them. docs/formats.md has the arithmetic.
"""

import bisect
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

import mmh3
import numpy as np
from safetensors.numpy import load_file

VALUE, BUCKET, CATEGORY, HOUR, WEEKDAY = range(5)
BUCKETS, MISSING_BUCKET, MOST_COMBINATIONS = 32, 31, 1024
USUAL_MISSING = {"?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "(null)", "\\n"}

Feature = tuple[int, float]


class Model:
    """A model that was trained on a table, by the folder that holds its model.json."""

    def __init__(self, folder: str | Path) -> None:
        self.card = json.loads((Path(folder) / "model.json").read_text(encoding="utf-8"))
        self.schema, self.encoding = self.card["schema"], self.card["encoding"]
        known = self.card["model"] in ("logistic", "linear", "softmax", "fm")
        if not known or self.schema.get("hashing") != "NAME":
            raise ValueError("This takes logistic, linear, softmax or fm, trained on a table.")
        self.recipe = self.encoding["recipe"]
        names = [part["name"] for part in self.card["parts"]] or ["weights.safetensors"]
        self.files = [load_file(Path(folder) / name) for name in names]

    def score(self, row: Mapping[str, Any]) -> list[float]:
        """The numbers that predict writes: the probabilities, or the prediction."""
        features = list(self._features(row))
        keys = np.array([key for key, _ in features], dtype=np.int64)
        values = np.array([value for _, value in features])
        scores = self.files[-1]["bias"] + values @ self._rows("weights", keys)
        if self.card["model"] == "fm":
            terms = values[:, None] * self._rows("embeddings", keys)
            scores += (np.sum(terms.sum(axis=0) ** 2) - np.sum(terms**2)) / 2
        if self.card["target"] == "REGRESSION":
            label = self.encoding["label"]
            return [float(scores[0] * label["deviation"] + label["mean"])]
        if self.card["target"] == "BINARY":
            return [float(np.exp(-np.logaddexp(0, -scores[0])))]
        return [float(each) for each in np.exp(scores - np.logaddexp.reduce(scores))]

    def _rows(self, table: str, keys: Any) -> Any:
        """A key that no file has gets zeros."""
        rows = np.zeros((len(keys), self.files[0][table].shape[1]))
        for file in self.files:
            saved = file.get(table + ".keys", ())
            if len(saved):
                at = np.minimum(np.searchsorted(saved, keys), len(saved) - 1)
                rows += file[table][at] * (saved[at] == keys)[:, None]
        return rows

    def _features(self, row: Mapping[str, Any]) -> Iterator[Feature]:
        crossed = []
        field = 0
        for column in self.schema["columns"]:
            cell = row.get(column["name"]) if column["optional"] else row[column["name"]]
            crossable: list[int] = []
            yield from self._of_column(column, field, cell, crossable)
            crossed.append(crossable)
            field += max(1, column["size"])
        for cross in self.recipe["crosses"]:
            combinations = itertools.product(*(crossed[place] for place in cross))
            for keys in itertools.islice(combinations, MOST_COMBINATIONS):
                key = 0
                for each in keys:
                    key = mix(mix(key) + each)
                yield key, 1

    def _of_column(
        self, column: dict[str, Any], field: int, cell: Any, crossable: list[int]
    ) -> Iterator[Feature]:
        """Also fills in the keys by which the column is crossed."""
        name, made = column["name"], self.recipe["fields"][field]
        if column["categorical"]:
            crossable += (key_of(name, CATEGORY, each) for each in self._categories(column, cell))
            if "CATEGORY" in made["features"]:
                yield from ((key, made["categoryValue"]) for key in crossable)
        elif column["type"] in ("NUMBER", "TIME"):
            number = seconds(cell) if column["type"] == "TIME" else self._number(cell)
            yield from self._of_number(name, field, 0, number, crossable)
        else:
            is_map = column["type"] == "MAP"
            items = dict(cell or ()) if is_map else dict(enumerate(cell or ()))
            for index in range(column["size"]):
                number = self._number(items.pop(index, None))
                yield from self._of_number(name, field + index, index, number, [])
            scales = self.recipe["sparse"]
            for index, item in items.items():
                key = key_of(name, VALUE, category_key(str(index)))
                exponent = scales["exponents"].get(str(key), scales["otherwise"])
                yield key, math.ldexp(self._number(item) or 0, -exponent)

    def _of_number(
        self, name: str, field: int, index: int, number: float | None, crossable: list[int]
    ) -> Iterator[Feature]:
        made, scale = self.recipe["fields"][field], self.encoding["columns"][field]
        kinds, bucket_value = made["features"], self.recipe["bucketValue"]
        if number is None:
            if "BUCKET" in kinds:
                yield key_of(name, BUCKET, index * BUCKETS + MISSING_BUCKET), 1
            return
        bucket = key_of(name, BUCKET, index * BUCKETS + bisect.bisect_left(made["edges"], number))
        exact = key_of(name, CATEGORY, int(number))
        hour = key_of(name, HOUR, int(number // 3600 % 24))
        is_exact = "CATEGORY" in kinds and number == int(number)
        crossable.append(hour if isinstance(number, Seconds) else exact if is_exact else bucket)
        if "VALUE" in kinds:
            low, high = made["clip"] or (number, number)
            clipped = min(max(number, low), high)
            yield key_of(name, VALUE, index), (clipped - scale["mean"]) / scale["deviation"]
        if "BUCKET" in kinds:
            yield bucket, bucket_value
        if is_exact:
            yield exact, made["categoryValue"] * (bucket_value if "VALUE" in kinds else 1)
        if "HOUR" in kinds:
            yield hour, 1
        if "WEEKDAY" in kinds:
            yield key_of(name, WEEKDAY, int((number // 86400 + 3) % 7)), 1

    def _is_missing(self, cell: Any, verbatim: bool = False) -> bool:
        if cell is None or cell == "" or (isinstance(cell, float) and math.isnan(cell)):
            return True
        if self.schema["missing"] is not None:
            return str(cell) in self.schema["missing"]
        return not verbatim and str(cell).lower() in USUAL_MISSING

    def _number(self, cell: Any) -> float | None:
        """A whole number stays an int, since an id may have more digits than a float."""
        if isinstance(cell, str):
            cell = {"true": 1, "false": 0, "none": None}.get(cell.strip().lower(), cell.strip())
        if self._is_missing(cell):
            return None
        return int(cell) if re.fullmatch(r"[-+]?\d+", str(cell)) else float(cell)

    def _categories(self, column: dict[str, Any], cell: Any) -> list[int]:
        if column["type"] == "CATEGORY":
            items = [cell]
        else:
            # pyarrow gives a map as a list of pairs.
            items = list(cell.items()) if isinstance(cell, Mapping) else list(cell or ())
        texts = []
        for item in items:
            prefix, value = (f"{item[0]}=", item[1]) if isinstance(item, tuple) else ("", item)
            is_verbatim = column["verbatim"] and isinstance(value, str)
            text = value if is_verbatim else respelled(value, column["values"] == "FLAGS")
            if value is not None and not self._is_missing(text, is_verbatim):
                texts.append(prefix + text)
        return list(dict.fromkeys(map(category_key, texts)))


class Seconds(float):
    """A time, as the seconds since 1970."""


def seconds(cell: Any) -> Seconds | None:
    """A time without a zone counts as UTC."""
    moment = datetime.fromisoformat(cell.strip()) if isinstance(cell, str) and cell else cell
    if not isinstance(moment, date):
        return None
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return Seconds(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def respelled(value: Any, is_flag: bool) -> str:
    """True becomes true, and 7.0 becomes 7."""
    text = re.sub(r"^(-?\d+)\.0+$", r"\1", str(value).strip())
    if is_flag and text in ("0", "1"):
        return "true" if text == "1" else "false"
    return text.lower() if text.lower() in ("true", "false") else text


def category_key(text: str) -> int:
    is_whole = re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text) and -(2**63) <= int(text) < 2**63
    return int(text) if is_whole else hash_of(text)


def key_of(column: str, kind: int, value: int) -> int:
    return mix(mix(hash_of(column) + kind) + value)


def hash_of(text: str) -> int:
    return int(mmh3.hash64(text.encode())[0])


def mix(value: int) -> int:
    """SplitMix64's finalizer, as a signed number."""
    value %= 2**64
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB % 2**64
    value ^= value >> 31
    return value - 2**64 * (value >> 63)
