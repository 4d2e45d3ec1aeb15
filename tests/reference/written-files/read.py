"""Reads what Kindling wrote in a folder with pyarrow, pandas and Spark, and prints what each found as JSON."""

import datetime
import decimal
import json
import math
import os
import sys

import pandas
import pyarrow.dataset
import pyarrow.parquet
from pyspark.sql import Row, SparkSession


def plain(value):
    if isinstance(value, Row):
        value = value.asDict()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (datetime.date, decimal.Decimal)):
        return str(value)
    if isinstance(value, float) and (not math.isfinite(value) or str(value) == "-0.0"):
        return str(value)
    return value


def from_arrow(table):
    return {"types": {field.name: str(field.type) for field in table.schema}, "rows": plain(table.to_pylist())}


def from_pandas(frame):
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return {"types": {name: kind.kind for name, kind in frame.dtypes.items()}, "rows": plain(rows)}


def from_spark(frame):
    return {"types": dict(frame.dtypes), "rows": plain(frame.collect())}


def bounds(path):
    footer = pyarrow.parquet.read_metadata(path)
    groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
    columns = [[group.column(i) for i in range(group.num_columns)] for group in groups]
    return [
        {c.path_in_schema: plain([c.statistics.min, c.statistics.max, c.statistics.null_count]) for c in group}
        for group in columns
    ]


os.chdir(sys.argv[1])
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
READERS = {
    "pyarrow": lambda path: from_arrow(pyarrow.parquet.read_table(path)),
    "hive": lambda path: from_arrow(pyarrow.dataset.dataset(path, partitioning="hive").to_table()),
    "bounds": bounds,
    "pandas.csv": lambda path: from_pandas(pandas.read_csv(path)),
    "pandas.json": lambda path: from_pandas(pandas.read_json(path, lines=True, convert_dates=False)),
    "pandas.parquet": lambda path: from_pandas(pandas.read_parquet(path)),
    "spark.csv": lambda path: from_spark(
        spark.read.csv(path, header=True, inferSchema=True, escape='"', multiLine=True)
    ),
    "spark.json": lambda path: from_spark(spark.read.json(path)),
    "spark.parquet": lambda path: from_spark(spark.read.parquet(path)),
    "spark.types": lambda path: dict(spark.read.parquet(path).dtypes),
    "spark.texts": lambda path: plain(
        (lambda t: t.select([t[c].cast("string") for c in t.columns]))(spark.read.parquet(path)).collect()
    ),
}
print(
    json.dumps(
        {f"{reader} {path}": READERS[reader](path) for reader, path in (asked.split(" ") for asked in sys.argv[2:])}
    )
)
