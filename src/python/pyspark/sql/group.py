"""The groups of a DataFrame."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from _kindling import bridge, columns
from _kindling.frames.arguments import text
from _kindling.frames.map_order import in_map_order
from _kindling.handles import Handle
from _kindling.missing import lacks
from pyspark.errors import AnalysisException, PySparkAssertionError, PySparkTypeError, UnsupportedOperationException
from pyspark.sql.column import Column

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame

__all__ = ["GroupedData"]

# The names that a dict of aggregates may use, and that are not the functions' own.
_FUNCTIONS_BY_ALIAS = {"average": "avg", "mean": "avg", "std": "stddev", "size": "count"}


@lacks(
    {
        "applyInArrow cogroup": "Use applyInPandas, after a join or a union if there are two DataFrames.",
        "applyInPandasWithState transformWithState transformWithStateInPandas": (
            "Streams are in TypeScript cells, which have updateStateByKey."
        ),
    }
)
class GroupedData:
    """From `groupBy`. Each method gives a row for each group: its keys, and then its aggregates."""

    def __init__(self, groups: dict[str, object], df: "DataFrame") -> None:
        self._groups = groups
        self._df = df
        self.session = df.sparkSession

    def __repr__(self) -> str:
        keys: Any = self._groups["keys"]
        sets = self._groups.get("sets")
        kind = (
            "Pivot"
            if "pivot" in self._groups
            else {"None": "GroupBy", "rollup": "Rollup", "cube": "Cube"}.get(str(sets), "GroupingSets")
        )
        fields = [f"{name}: {type_name}" for name, type_name in self._df.dtypes]
        more = len(fields) - 2
        value = ", ".join(fields[:2]) + (f" ... {more} more field{'s' * (more > 1)}" if more > 0 else "")
        names = ", ".join(self._df._derive("select", keys).columns)
        return f"GroupedData[grouping expressions: [{names}], value: [{value}], type: {kind}]"

    def agg(self, *exprs: Any) -> "DataFrame":
        """These aggregates: columns such as `avg("rating")`, or a dict such as `{"rating": "avg"}`."""
        if len(exprs) == 1 and isinstance(exprs[0], dict):
            return self._aggregate([_applied(exprs[0][name], name) for name in in_map_order(exprs[0])])
        if not exprs or not all(isinstance(expr, Column) for expr in exprs):
            raise PySparkAssertionError(
                'agg takes one dict, or one or more columns such as count("*"). Put * before a list.'
            )
        return self._aggregate([expr._handle for expr in exprs])

    def count(self) -> "DataFrame":
        """The rows in each group, as the column `count`."""
        return self.agg(Column(_applied("count", "*")).alias("count"))

    def avg(self, *cols: str) -> "DataFrame":
        """The mean of these columns, or of all numeric columns."""
        return self._of_numbers("avg", cols)

    mean = avg

    def sum(self, *cols: str) -> "DataFrame":
        """The sum of these columns, or of all numeric columns."""
        return self._of_numbers("sum", cols)

    def min(self, *cols: str) -> "DataFrame":
        """The minimum of these columns, or of all numeric columns."""
        return self._of_numbers("min", cols)

    def max(self, *cols: str) -> "DataFrame":
        """The maximum of these columns, or of all numeric columns."""
        return self._of_numbers("max", cols)

    def applyInPandas(self, func: Callable[..., Any], schema: Any) -> "DataFrame":
        """Calls a function with each group as a table of pandas, or with its key and that table. It gives a table."""
        from _kindling.udfs.tables import apply_in_pandas

        if "pivot" in self._groups or "sets" in self._groups:
            raise UnsupportedOperationException("applyInPandas comes straight after groupBy.")
        return apply_in_pandas(self, func, schema)

    def apply(self, udf: Any) -> "DataFrame":
        """`applyInPandas`, with a `pandas_udf` of the kind `GROUPED_MAP`."""
        from _kindling.udfs.definitions import Evaluation

        if getattr(udf, "evalType", None) != Evaluation.GROUPS:
            raise PySparkTypeError("apply takes a pandas_udf of the kind GROUPED_MAP.", "INVALID_UDF_EVAL_TYPE")
        return self.applyInPandas(udf.func, udf.returnType)

    def pivot(self, pivot_col: str, values: list[Any] | None = None) -> "GroupedData":
        """Gives each value of a column its own column of aggregates. Without `values`, a job first finds them."""
        if "pivot" in self._groups or "sets" in self._groups:
            raise UnsupportedOperationException(
                "pivot comes once, straight after groupBy.", "UNSUPPORTED_FEATURE.PIVOT_AFTER_GROUP_BY"
            )
        pivot = bridge.options(
            pivot=self._df._column(text("pivot_col", pivot_col))._handle,
            pivotValues=None if values is None else [columns.literal_handle(value) for value in values],
        )
        return GroupedData({**self._groups, **pivot}, self._df)

    def _aggregate(self, aggregates: list[Handle] | str) -> "DataFrame":
        return self._df._step("aggregate", self._groups, aggregates)

    def _of_numbers(self, function: str, names: tuple[str, ...]) -> "DataFrame":
        if not names:
            return self._aggregate(function)
        chosen = self._df.select([text("cols", name) for name in names])
        if other := bridge.call("frames.firstNonNumeric", chosen._handle):
            raise AnalysisException(f'{function} takes numbers, and "{other}" holds none. Cast it, or use agg.')
        return self._aggregate([_applied(function, name) for name in names])


def _applied(function: str, name: str) -> Handle:
    lower = text("function", function).lower()
    return columns.call(_FUNCTIONS_BY_ALIAS.get(lower, lower), columns.named(name))
