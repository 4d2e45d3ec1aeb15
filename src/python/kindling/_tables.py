"""What Kindling does with tables, and PySpark does not."""

from datetime import date
from typing import Any, SupportsFloat

from _kindling import bridge
from _kindling.columns import wrong_type
from _kindling.display import show_value
from kindling._objects import from_kernel
from kindling._values import has_fields, to_kernel
from pyspark.sql import DataFrame


class _Rows(list[Any]):
    def _kindling_output_(self) -> object:
        return to_kernel(self)


def display(*values: object) -> None:
    """Shows each value under the cell. A list of dicts or of Rows, with simple values, is shown as a table."""
    for value in values:
        show_value(_Rows(value) if isinstance(value, list) and value and all(map(_is_flat_row, value)) else value)


def _is_flat_row(row: Any) -> bool:
    fields = row.asDict() if has_fields(row) else row
    return isinstance(fields, dict) and all(
        isinstance(name, str) and (value is None or isinstance(value, (str, SupportsFloat, date)))
        for name, value in fields.items()
    )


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
