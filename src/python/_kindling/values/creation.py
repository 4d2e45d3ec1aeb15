"""`createDataFrame`."""

import sys
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.coercion import Coercion
from _kindling.values.inference import check_determined, infer_schema
from _kindling.values.python_types import described
from _kindling.values.schemas import Layout, declared_schema
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql.types import DataType


def create_frame(
    session: Any, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
) -> Handle:
    from pyspark import RDD
    from pyspark.sql import DataFrame

    declared = declared_schema(schema)
    if isinstance(data, RDD):
        from _kindling.values.rdds import frame_of_rdd

        return frame_of_rdd(data, declared, samplingRatio, verifySchema)
    if _is_instance(data, "pandas", "DataFrame") or _is_instance(data, "numpy", "ndarray"):
        from _kindling.values.from_pandas import read_table
        from _kindling.values.settings import pandas_settings

        records, declared, coercion = read_table(data, declared, pandas_settings(session))
        return _local_frame(records, layout_of(records, declared, verifySchema and not coercion), coercion)
    if isinstance(data, DataFrame) or not isinstance(data, Iterable):
        found = "a DataFrame already" if isinstance(data, DataFrame) else described(data)
        raise PySparkTypeError(
            f"createDataFrame takes a list of rows, an RDD or a pandas DataFrame, but this is {found}.", "INVALID_TYPE"
        )
    records = list(data)
    return _local_frame(records, layout_of(records, declared, verifySchema))


def _is_instance(value: object, module: str, name: str) -> bool:
    """It loads no module: there can be no instance of a class that was never imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def layout_of(records: Sequence[Any], declared: DataType | list[str] | None, checks_types: bool) -> Layout:
    if isinstance(declared, DataType):
        return Layout.declared(declared, checks_types)
    if not records:
        raise PySparkValueError(
            "There are no rows to tell the types from. Give a schema, as in 'id int, name string'.",
            "CANNOT_INFER_EMPTY_SCHEMA",
        )
    found = infer_schema(records, declared)
    check_determined(found)
    return Layout.inferred(found, declared)


def _local_frame(records: Sequence[Any], layout: Layout, coercion: Coercion | None = None) -> Handle:
    schema, annotations = layout.for_engine()
    boundaries = bridge.call("values.partitionBoundaries", len(records))
    parts = [[end - start, layout.pack(records[start:end], coercion)] for start, end in pairwise(boundaries)]
    return bridge.call("values.createFrame", schema, annotations, parts)
