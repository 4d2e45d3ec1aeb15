"""From DataFrames to RDDs and back. The rows are converted on the executors."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.inference import check_determined, infer_schema, merge_schemas, undetermined_columns
from _kindling.values.schemas import Layout
from _kindling.values.unpacking import unpack_columns, unpack_rows
from pyspark import RDD
from pyspark.errors import PySparkValueError
from pyspark.sql.types import DataType, Row, StructType

_MAX_INFERRED_ROWS = 100
_ROWS_INFERRED_AT_ONCE = 10_000


def rdd_of(frame: Any) -> "RDD[Row]":
    return RDD._of_packets(frame.sparkSession.sparkContext, bridge.call("values.toPackets", frame._handle), unpack_rows)


def json_rdd_of(frame: Any) -> "RDD[str]":
    packets = bridge.call("values.toPackets", frame.selectExpr("to_json(struct(*))")._handle)
    return RDD._of_packets(frame.sparkSession.sparkContext, packets, _only_column)


def _only_column(packed: bytes) -> list[Any]:
    return unpack_columns(packed).columns[0]


def frame_of_rdd(
    rdd: "RDD[Any]", declared: DataType | list[str] | None, sampling_ratio: float | None, checks_types: bool
) -> Handle:
    if isinstance(declared, DataType):
        layout = Layout.declared(declared, checks_types)
        return frame_of_packets(rdd._to_packets(layout.pack), layout)
    found = (
        _infer_from_first(rdd, declared)
        if sampling_ratio is None
        else _infer_from_sample(rdd, declared, sampling_ratio)
    )
    layout = Layout.inferred(found, declared)
    return frame_of_packets(rdd._to_packets(layout.pack_unseen), layout)


def frame_of_packets(packets: Handle, layout: Layout) -> Handle:
    return bridge.call("values.fromPackets", packets, *layout.for_engine())


def _no_rows(source: str) -> Exception:
    return PySparkValueError(
        f"{source} has no rows to tell the types from. Give a schema, as in 'id int, name string'.", "RDD_IS_EMPTY"
    )


def _infer_from_first(rdd: "RDD[Any]", names: list[str] | None) -> StructType:
    """As in PySpark, further rows count only until every column has a type."""
    first = rdd.take(1)
    if not first:
        raise _no_rows("The RDD")
    schema = infer_schema(first, names)
    if undetermined_columns(schema):
        for record in rdd.take(_MAX_INFERRED_ROWS)[1:]:
            schema = merge_schemas(schema, infer_schema([record], names))
            if not undetermined_columns(schema):
                break
    check_determined(schema, f" in the first {_MAX_INFERRED_ROWS} rows")
    return schema


def _infer_from_sample(rdd: "RDD[Any]", names: list[str] | None, ratio: float) -> StructType:
    def infer(records: Iterable[Any]) -> Iterator[StructType]:
        remaining = iter(records)
        while chunk := list(islice(remaining, _ROWS_INFERRED_AT_ONCE)):
            yield infer_schema(chunk, names)

    schemas = (rdd if ratio >= 0.99 else rdd.sample(False, float(ratio))).mapPartitions(infer).collect()
    if not schemas:
        raise _no_rows("This sample of the RDD")
    for schema in schemas[1:]:
        schemas[0] = merge_schemas(schemas[0], schema)
    return schemas[0]
