"""Writes a CSV file's rows beside it as Parquet and ORC, and prints their number."""

import sys
from pathlib import Path

from pyarrow import csv, orc, parquet


def main() -> None:
    source = Path(sys.argv[1])
    table = csv.read_csv(source)
    parquet.write_table(table, source.with_suffix(".parquet"))
    orc.write_table(table, source.with_suffix(".orc"), compression="snappy")
    print(table.num_rows)


if __name__ == "__main__":
    main()
