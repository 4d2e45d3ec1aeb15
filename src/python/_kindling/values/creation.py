"""`createDataFrame`: the forms of its schema, and rows that the driver has."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.engine_types import annotations_of, parse_type, type_to_engine
from _kindling.values.inference import check_determined, infer_schema
from _kindling.values.losses import Losses
from _kindling.values.packing import pack_columns
from _kindling.values.python_types import columns_of, described
from _kindling.values.verification import verify_columns, verify_records
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql.types import DataType, StructField, StructType


def create_frame(
    session: Any, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
) -> Handle:
    declared = _declared(schema)
    if not isinstance(data, Iterable) or hasattr(type(data), "printSchema"):
        raise PySparkTypeError(
            f"createDataFrame takes a list of rows, an RDD or a pandas DataFrame, but was given {described(data)}.",
            "INVALID_TYPE",
        )
    records = list(data)
    if isinstance(declared, StructType):
        verify_records(records, declared)
        return _local_frame(len(records), columns_of(records, declared), declared, verifySchema)
    if isinstance(declared, DataType):
        return _local_frame(len(records), [records], StructType([StructField("value", declared)]), verifySchema)
    if not records:
        raise PySparkValueError(
            "There are no rows to tell the types from. Give a schema, as in 'id int, name string'.",
            "CANNOT_INFER_EMPTY_SCHEMA",
        )
    inferred = infer_schema(records, declared)
    check_determined(inferred)
    return _local_frame(len(records), columns_of(records, inferred), renamed(inferred, declared), False)


def _declared(schema: Any) -> DataType | list[str] | None:
    if schema is None or isinstance(schema, DataType):
        return schema
    if isinstance(schema, str):
        return parse_type(schema)
    if isinstance(schema, (list, tuple)) and all(isinstance(name, str) for name in schema):
        return list(schema)
    raise PySparkTypeError(
        f"A schema is a StructType, text such as 'id int', or a list of names, but this is {described(schema)}.",
        "NOT_LIST_OR_NONE_OR_STRUCT",
    )


def renamed(schema: StructType, names: list[str] | None) -> StructType:
    if not names:
        return schema
    if len(names) > len(schema):
        raise PySparkValueError(
            f"{len(names)} names were given, but the rows have {len(schema)} values.", "AXIS_LENGTH_MISMATCH"
        )
    named = [StructField(name, field.dataType) for name, field in zip(names, schema, strict=False)]
    return StructType(named + schema.fields[len(names) :])


def _local_frame(rows: int, columns: Sequence[Sequence[Any]], schema: StructType, checks_types: bool) -> Handle:
    fields = type_to_engine(schema)["fields"]
    verify_columns(columns, schema, checks_types)
    losses = Losses("createDataFrame was given")
    data_types = [field.dataType for field in schema]
    parts = [
        [end - start, pack_columns(end - start, [values[start:end] for values in columns], data_types, losses.add)]
        for start, end in pairwise(bridge.call("values.partitionBoundaries", rows))
    ]
    for notice in losses.notices():
        bridge.call("values.notify", notice)
    return bridge.call("values.createFrame", fields, annotations_of(schema)["parts"], parts)
