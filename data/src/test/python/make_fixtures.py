"""Writes the Parquet and Zstandard fixtures from made-up rows. Needs pyarrow."""

import datetime
import decimal
import importlib
from pathlib import Path

# pyarrow ships no type stubs.
pa = importlib.import_module("pyarrow")
pq = importlib.import_module("pyarrow.parquet")

FOLDER = Path(__file__).parent.parent / "resources" / "io" / "weft" / "data"
ROWS = range(40)


def write_codecs() -> None:
    """The same rows under each codec, with small pages and row groups."""
    table = pa.table(
        {
            "y": [i % 2 for i in ROWS],
            "x": [None if i % 5 == 0 else i / 4 for i in ROWS],
            "city": [["Oslo", "São Paulo", None][i % 3] for i in ROWS],
        }
    )
    for codec, pages in [
        ("snappy", "1.0"),
        ("gzip", "2.0"),
        ("zstd", "2.0"),
        ("lz4", "1.0"),
        ("brotli", "1.0"),
    ]:
        pq.write_table(
            table,
            FOLDER / f"rows.{codec}.parquet",
            compression=codec,
            data_page_version=pages,
            row_group_size=25,
            data_page_size=1,
            write_batch_size=10,
            write_page_checksum=True,
            store_schema=False,
        )


def write_types() -> None:
    """A row with a value of each type, and a row of nulls."""
    day = datetime.date(2024, 2, 29)
    time = datetime.time(12, 30, 5)
    values = {
        "flag": (True, pa.bool_()),
        "small": (7, pa.int8()),
        "unsigned": (2**64 - 1, pa.uint64()),
        "half": (1.5, pa.float16()),
        "single": (0.1, pa.float32()),
        "whole": (7.0, pa.float64()),
        "price": (decimal.Decimal("-12.50"), pa.decimal128(20, 2)),
        "day": (day, pa.date32()),
        "time": (time, pa.time64("us")),
        "moment": (
            datetime.datetime.combine(day, time, datetime.UTC),
            pa.timestamp("us", "UTC"),
        ),
        "tags": ([1, 2], pa.list_(pa.int32())),
    }
    columns = {k: pa.array([value, None], kind) for k, (value, kind) in values.items()}
    table = pa.table({"y": [1, 0], **columns})
    pq.write_table(table, FOLDER / "types.parquet", store_schema=False)
    pq.write_table(table.select(["y", "moment"]), FOLDER / "spark.parquet", flavor="spark")


def write_strings() -> None:
    """Declared strings that look like numbers or like a missing value, and days as numbers."""
    table = pa.table(
        {
            "y": [1, 0, 1],
            "shop": pa.array(["007", "7", "7.0"]).dictionary_encode(),
            "region": ["NA", None, "EU"],
            "day": [20240101, 20240102, 20240103],
            "w": [10.0, 10.0, 10.0],
        }
    )
    pq.write_table(table, FOLDER / "strings.parquet", store_schema=False)


def write_nulls() -> None:
    """A part in which two of the typed columns have no value, and so no type."""
    table = pa.table({"y": [1], "moment": [None], "tags": [None]})
    pq.write_table(table, FOLDER / "nulls.parquet", store_schema=False)


def write_zstandard() -> None:
    """Text that the reference library compressed as a stream."""
    with pa.CompressedOutputStream(str(FOLDER / "rows.csv.zst"), "zstd") as out:
        out.write(("y,x\n" + "".join(f"{i % 2},{i}\n" for i in range(300))).encode())


if __name__ == "__main__":
    write_codecs()
    write_types()
    write_strings()
    write_nulls()
    write_zstandard()
