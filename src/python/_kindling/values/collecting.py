"""Brings a DataFrame's rows to Python."""

from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.settings import pandas_settings
from _kindling.values.unpacking import unpack_columns, unpack_rows
from pyspark.sql.types import Row


def collect(frame: Handle, limit: int | None = None) -> list[Row]:
    rows: list[Row] = []
    for packed in bridge.call("values.collect", frame, limit):
        rows += unpack_rows(packed)
    return rows


def to_pandas(frame: Any) -> Any:
    from _kindling.values.into_pandas import table_of

    schema = frame.schema
    columns: list[list[Any]] = [[] for _ in schema]
    count = 0
    for packed in bridge.call("values.collect", frame._handle, None):
        batch = unpack_columns(packed)
        count += batch.rows
        for column, values in zip(columns, batch.columns, strict=True):
            column += values
    return table_of(schema, columns, count, pandas_settings(frame.sparkSession))
