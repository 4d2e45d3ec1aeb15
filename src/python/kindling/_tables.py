"""What Kindling's DataFrames can do, and PySpark's cannot."""

from typing import Any

from _kindling import bridge
from _kindling.columns import wrong_type
from kindling._objects import from_kernel
from kindling._values import to_kernel
from pyspark.sql import DataFrame


def sample(
    data: DataFrame,
    fraction: float,
    *,
    by: str | None = None,
    stratify: str | list[str] | None = None,
    seed: int | None = None,
) -> DataFrame:
    """About this fraction of the rows: all those of some values of `by`, or the same share of each `stratify`."""
    if not isinstance(data, DataFrame):
        raise wrong_type("data", data, "a DataFrame", "NOT_DATAFRAME", "A graph has a method sample.")
    options = to_kernel(bridge.options(by=by, stratify=stratify, seed=seed))
    return DataFrame(bridge.call_on(data._handle, "sample", fraction, options), data.sparkSession)


def filterRows(table: Any, filter: str) -> Any:
    """The rows that a displayed table keeps with this text in its filter, such as `"city: york count > 10"`."""
    return from_kernel(bridge.call("filterRows", to_kernel(table), filter))
