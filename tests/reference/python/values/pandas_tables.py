"""Pyodide's pandas is not installed with Kindling, so these run under CPython, with `pandas_without_kernel.py`.

Where there is a real `spark`, the functions at the top put the same questions to it, which is how they were recorded.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd

from reporting import fails, made

from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

if spark:

    def configure(zone, uses_arrow):
        spark.conf.set("spark.sql.session.timeZone", zone)
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", uses_arrow)

    def from_pandas(table, schema=None):
        return made(table, schema)

    def to_pandas(rows, schema):
        return spark.createDataFrame(rows, schema).toPandas()

    def call(function, result, rows, schema):
        frame, udf = spark.createDataFrame(rows, schema).coalesce(1), F.pandas_udf(function, result)
        return [value for (value,) in frame.select(udf(*schema.names)).collect()]

    def apply_to_group(function, result, rows, schema):
        return (
            spark.createDataFrame(rows, schema)
            .coalesce(1)
            .groupBy(schema.names[0])
            .applyInPandas(function, result)
            .collect()
        )

    def map_partition(function, result, rows, schema):
        return spark.createDataFrame(rows, schema).coalesce(1).mapInPandas(function, result).collect()


def struct(**fields):
    return T.StructType([T.StructField(name, data_type) for name, data_type in fields.items()])


def described(table):
    return [(name, str(column.dtype), column.tolist()) for name, column in table.items()], table.index


NOON = datetime(2020, 7, 1, 12, 0, 0, 5)
INT, LONG, DOUBLE, STRING = T.IntegerType(), T.LongType(), T.DoubleType(), T.StringType()
VALUES = [
    (T.ByteType(), 1),
    (INT, 1),
    (LONG, 2**62 + 1),
    (T.FloatType(), 0.5),
    (DOUBLE, 0.1),
    (T.BooleanType(), True),
    (STRING, "a"),
    (T.BinaryType(), b"a"),
    (T.DecimalType(3, 1), Decimal("1.5")),
    (T.DateType(), date(2020, 1, 1)),
    (T.TimestampType(), NOON),
    (T.TimestampNTZType(), NOON),
    (T.DayTimeIntervalType(), timedelta(1, 2, 3)),
    (T.ArrayType(INT), [1, 2]),
    (T.MapType(STRING, INT), {"a": 1}),
    (struct(a=INT, t=T.TimestampType()), Row(a=1, t=NOON)),
]
COLUMNS = {
    "int32": np.array([1, 2], "int32"),
    "float32": np.array([0.5, np.nan], "float32"),
    "gaps": [1, None],
    "bool": [True, False],
    "text": ["a", None],
    "objects": pd.Series(["a", None], dtype=object),
    "category": pd.Categorical(["a", "b"]),
    "dates": [date(2020, 1, 1), None],
    "times": [NOON, None],
    "zoned": pd.to_datetime([NOON, None]).tz_localize("Asia/Tokyo"),
    "lengths": [timedelta(1, 2, 3), timedelta(0)],
    "lists": [[1], []],
    "dicts": [{"a": 1}, {"a": 2}],
}

for zone, uses_arrow in [("UTC", False), ("America/New_York", False), ("+05:30", True)]:
    configure(zone, uses_arrow)
    print(f"In {zone}, {'with' if uses_arrow else 'without'} Arrow")
    for data_type, value in VALUES:
        if zone == "America/New_York" and "timestamp" not in data_type.simpleString():
            continue
        for rows in ([(value,)], [(value,), (None,)], [(None,)], [])[: 2 if zone == "America/New_York" else 4]:
            fails(data_type.simpleString(), lambda r=rows, t=data_type: described(to_pandas(r, struct(v=t))))
    for name, values in COLUMNS.items():
        if zone != "America/New_York" or name in ("times", "zoned"):
            fails(name, lambda values=values: from_pandas(pd.DataFrame({"v": values})))
    fails("typed times", lambda: from_pandas(pd.DataFrame({"v": [NOON]}), struct(v=T.TimestampType())))
    if zone == "America/New_York":
        continue
    fails("one name twice", lambda: described(to_pandas([(1, 2)], T.StructType().add("a", INT).add("a", LONG))))
    table = pd.DataFrame({0: [1, 2], "b": [1.0, np.nan]}, index=[7, 8])
    fails("labels", lambda: from_pandas(table))
    fails("renamed", lambda: from_pandas(table, ["x", "y"]))
    fails("typed", lambda: from_pandas(table, struct(x=INT, y=DOUBLE)))
    fails("converted", lambda: from_pandas(table, struct(x=DOUBLE, y=INT)))
    fails("no rows", lambda: from_pandas(table[:0], struct(x=INT, y=DOUBLE)))
    fails("vector", lambda: from_pandas(np.array([1, 2], "int16")))
    fails("matrix", lambda: from_pandas(np.array([[0.5, 1], [2, 3]], "float32")))
    fails("named matrix", lambda: from_pandas(np.eye(2), ["a", "b"]))
    fails("cube", lambda: from_pandas(np.zeros((1, 1, 1))))


def total(a: pd.Series, b: pd.Series) -> pd.Series:
    return a + b


def dtypes(a: pd.Series, b: pd.Series) -> pd.Series:
    return pd.Series([f"{a.dtype} {b.dtype}"] * len(a))


def both(a: pd.Series, b: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"y": b, "x": a})


def products(pairs: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
    return (a * b for a, b in pairs)


def weighted(a: pd.Series, b: pd.Series) -> float:
    return (a * b).sum()


def doubled(tables):
    for table in tables:
        yield table.dropna() * 2


print("Functions")
rows, pair = [(1, 2), (1, None)], struct(a=INT, b=LONG)
fails("series", lambda: call(total, LONG, rows, pair))
fails("dtypes", lambda: call(dtypes, STRING, rows, pair))
fails("struct", lambda: call(both, struct(x=INT, y=DOUBLE), rows, pair))
fails("iterator", lambda: call(products, DOUBLE, rows, pair))
fails("aggregate", lambda: call(weighted, DOUBLE, rows, pair))
fails("a fraction", lambda: call(lambda a, b: a / 2, INT, rows, pair))
fails("too few", lambda: call(lambda a, b: a[:1], INT, rows, pair))
fails("no series", lambda: call(lambda a, b: 1, INT, rows, pair))
fails(
    "arrays", lambda: call(lambda v: v.map(lambda x: x * 2), T.ArrayType(INT), [([1, 2],)], struct(v=T.ArrayType(INT)))
)
fails(
    "times", lambda: call(lambda t: t.dt.floor("D"), T.TimestampType(), [(NOON,), (None,)], struct(t=T.TimestampType()))
)
fails("group", lambda: apply_to_group(lambda table: table.assign(b=table.b.fillna(0)), pair, rows, pair))
fails(
    "group with its key",
    lambda: apply_to_group(lambda key, table: pd.DataFrame([(*key, len(table))]), pair, rows, pair),
)
fails("other columns", lambda: apply_to_group(lambda table: table.assign(c=1), pair, rows, pair))
fails("partition", lambda: map_partition(doubled, pair, rows, pair))
