"""Has Spark write one table as Parquet and as ORC, for SparkTablesTest. Give it the folder."""

import datetime
import decimal
import shutil
import sys
import tempfile
from pathlib import Path

from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

COLUMNS = (
    "y int, id bigint, code string, price decimal(20, 2), ratio float, flag boolean, day date,"
    " at timestamp, tags array<string>, items array<bigint>, embedding array<float>,"
    " counts map<string, double>, notes map<string, string>,"
    " user struct<age: int, home: struct<city: string>>,"
    " orders array<struct<shop: string, sum: double>>, nested map<string, array<int>>"
)
FULL = (
    1,
    9007199254740993,
    "007",
    decimal.Decimal("12.50"),
    0.25,
    True,
    datetime.date(2024, 2, 29),
    datetime.datetime(2024, 2, 29, 12, 30, 5, 250000, tzinfo=datetime.UTC),
    ["a", "NA", None, "a"],
    [5, 9007199254740993],
    [0.5, None, 2.0],
    {"x": 1.5, "z": None},
    {"k": "v"},
    (41, ("Lyon",)),
    [("s1", 2.0), ("s2", 3.0)],
    {"n": [1]},
    Vectors.dense([1.0, 0.0, 3.0]),
)
NULLS = (0, *[None] * 16)
EMPTY = (
    0,
    -1,
    "NA",
    decimal.Decimal("123456789012345678.00"),
    float("nan"),
    False,
    datetime.date(1969, 12, 31),
    datetime.datetime(1969, 12, 31, 23, 59, 58, tzinfo=datetime.UTC),
    [],
    [],
    [],
    {},
    {},
    (None, None),
    [],
    {},
    Vectors.sparse(3, [1], [7.0]),
)

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
schema = StructType.fromDDL(COLUMNS).add("features", VectorUDT())
table = spark.createDataFrame([FULL, NULLS, EMPTY], schema).coalesce(1)


def write(name: str, kind: str, codec: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.write.mode("overwrite").format(kind).option("compression", codec).save(folder)
        shutil.copyfile(next(Path(folder).glob("part-*")), Path(sys.argv[1]) / name)


write("nested.parquet", "parquet", "snappy")
write("nested.zstd.orc", "orc", "zstd")
write("nested.snappy.orc", "orc", "snappy")
write("nested.zlib.orc", "orc", "zlib")
spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
write("nested.legacy.parquet", "parquet", "gzip")
