"""`applyInPandas` and `mapInPandas`, made of a UDF over collected groups and of an RDD's partitions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from _kindling import bridge
from _kindling.columns import column_handle
from _kindling.udfs.definitions import arrow_settings, define
from _kindling.values import parse_type, rdds
from _kindling.values.coercion import ArrowCoercion
from _kindling.values.schemas import Layout
from pyspark.errors import PySparkTypeError
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import ArrayType, StructType


def _struct(schema: StructType | str) -> StructType:
    parsed = parse_type(schema) if isinstance(schema, str) else schema
    if not isinstance(parsed, StructType):
        raise PySparkTypeError(
            f"The schema must be a StructType or text such as 'id int', but it is {schema!r}.", "NOT_STRUCT"
        )
    return parsed


def apply_in_pandas(grouped: Any, function: Callable[..., Any], schema: StructType | str) -> DataFrame:
    from _kindling.udfs.vectorized import for_groups

    result = _struct(schema)
    name = getattr(function, "__name__", type(function).__name__)
    return map_groups(grouped, name, partial(for_groups, function, result, arrow_settings()), result)


def map_groups(grouped: Any, name: str, apply: Any, result: StructType) -> DataFrame:
    """`apply` is given a column with the rows of each group, and the keys, and gives a list of rows for each."""
    groups = grouped.agg(functions.collect_list(functions.struct("*")))
    *keys, rows = names = [f"_{position}" for position in range(len(groups.columns))]
    definition = define(name, apply, ArrayType(result, containsNull=False), uses_arrow=True)
    results = Column(bridge.call("values.callUdf", definition, [column_handle(column) for column in (rows, *keys)]))
    # With no keys, an aggregation gives a row even of no rows, and that is no group.
    return groups.toDF(*names).filter(functions.size(rows) > 0).select(functions.inline(results))


def map_in_pandas(frame: DataFrame, function: Callable[..., Any], schema: StructType | str) -> DataFrame:
    from _kindling.udfs.vectorized import for_partition

    result = _struct(schema)
    rows = rdds.rdd_of(frame).mapPartitions(partial(for_partition, function, frame.schema, result, arrow_settings()))
    layout = Layout.declared(result, checks_types=False)
    pack = partial(layout.pack, coercion=ArrowCoercion("The function given to mapInPandas returned"))
    return DataFrame(rdds.frame_of_packets(rows._to_packets(pack), layout), frame.sparkSession)
