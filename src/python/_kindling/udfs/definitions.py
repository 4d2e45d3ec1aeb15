"""Hands UDFs to the kernel."""

import enum
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from pyspark.sql.types import DataType


class Evaluation(enum.IntEnum):
    """How a function is called. The numbers are those of PySpark's `evalType`."""

    ROWS = 100
    ROWS_BY_ARROW = 101
    SERIES = 200
    GROUPS = 201
    AGGREGATE = 202
    SERIES_ITERATOR = 204


def arrow_settings() -> Any:
    from _kindling.values.settings import PandasSettings

    return PandasSettings(bridge.call("spark.conf.get", "spark.sql.session.timeZone"), uses_arrow=True)


def applier(function: Callable[..., Any], evaluation: int, return_type: DataType, keywords: Sequence[str]) -> Any:
    """A function from a batch's columns to a list of results."""
    from _kindling.udfs.batches import for_each_row, with_keywords

    function = with_keywords(function, keywords)
    if evaluation in (Evaluation.ROWS, Evaluation.ROWS_BY_ARROW):
        return partial(for_each_row, function)
    from _kindling.udfs import vectorized

    calls = {
        Evaluation.SERIES: vectorized.for_series,
        Evaluation.SERIES_ITERATOR: vectorized.for_iterator,
        Evaluation.AGGREGATE: vectorized.for_aggregates,
    }
    return partial(calls[Evaluation(evaluation)], function, return_type, arrow_settings())


def define(
    name: str,
    apply: Any,
    return_type: DataType,
    uses_arrow: bool,
    is_deterministic: bool = True,
    keywords: Sequence[str] = (),
) -> Handle:
    """Pickles the function as it is now."""
    from _kindling.shipping import ship
    from _kindling.udfs.batches import BatchFunction
    from _kindling.values.engine_types import declared_to_engine

    returns, annotations = declared_to_engine(return_type)
    shipped = ship(BatchFunction(name, apply, return_type, uses_arrow))
    return bridge.call("values.defineUdf", name, shipped, returns, annotations, is_deterministic, keywords)
