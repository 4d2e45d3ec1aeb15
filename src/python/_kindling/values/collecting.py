"""Brings a DataFrame's rows to Python."""

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.engine_types import type_from_engine
from _kindling.values.unpacking import unpack_rows
from pyspark.sql.types import Row, StructType


def fetch(frame: Handle, limit: int | None = None) -> tuple[StructType, list[bytes]]:
    """The schema, and a packed batch for each partition that has rows."""
    schema, batches = bridge.call("values.collect", frame, limit)
    return type_from_engine(schema), batches


def collect(frame: Handle, limit: int | None = None) -> list[Row]:
    schema, batches = fetch(frame, limit)
    rows: list[Row] = []
    for packed in batches:
        rows += unpack_rows(packed, schema)
    return rows
