"""The methods of `DataFrame` that read another DataFrame, or put this one inside another's query."""

import functools
import operator
from typing import Any, Self

from _kindling import bridge, wire
from _kindling.columns import only_column, wrong_type
from _kindling.frames.arguments import text
from _kindling.frames.base import FrameBase, other_handle
from pyspark.sql.column import Column


class Combining(FrameBase):
    def join(self, other: FrameBase, on: Any = None, how: str | None = None) -> Self:
        """Joins on columns that both sides name alike, which then appear once, or on a condition."""
        return self._derive(
            "join", other_handle(other), _join_criteria(on), "inner" if how is None else text("how", how)
        )

    def crossJoin(self, other: FrameBase) -> Self:
        """Every row with every row of the other."""
        return self._derive("crossJoin", other_handle(other))

    def lateralJoin(self, other: FrameBase, on: Column | None = None, how: str | None = None) -> Self:
        """Joins each row to a query that uses its columns, through `Column.outer`."""
        condition = None if on is None else only_column(on, "on")
        return self._step("lateralJoin", other_handle(other), condition, how or "inner")

    def union(self, other: FrameBase) -> Self:
        """These rows and then the other's, with columns matched by position. Duplicates stay."""
        return self._derive("union", other_handle(other))

    unionAll = union

    def unionByName(self, other: FrameBase, allowMissingColumns: bool = False) -> Self:
        """Like `union`, with columns matched by name."""
        return self._derive("unionByName", other_handle(other), {"allowMissingColumns": bool(allowMissingColumns)})

    def intersect(self, other: FrameBase) -> Self:
        """The distinct rows that the other has too."""
        return self._derive("intersect", other_handle(other))

    def intersectAll(self, other: FrameBase) -> Self:
        """Like `intersect`, but each row occurs as often as on the side that has fewer of it."""
        return self._derive("intersectAll", other_handle(other))

    def subtract(self, other: FrameBase) -> Self:
        """The distinct rows that the other lacks."""
        return self._derive("except", other_handle(other))

    def exceptAll(self, other: FrameBase) -> Self:
        """Like `subtract`, but each row of the other removes only one copy."""
        return self._derive("exceptAll", other_handle(other))

    def scalar(self) -> Column:
        """The one value of this DataFrame, as a subquery."""
        return Column(bridge.call("frames.subquery", self._handle, "scalar"))

    def exists(self) -> Column:
        """Whether this DataFrame has a row, as a subquery."""
        return Column(bridge.call("frames.subquery", self._handle, "exists"))


def _join_criteria(on: object) -> object:
    parts: list[Any] = [] if on is None else on if isinstance(on, list) else [on]
    if not parts:
        return wire.UNDEFINED
    if all(isinstance(part, str) for part in parts):
        return parts
    if all(isinstance(part, Column) for part in parts):
        return functools.reduce(operator.and_, parts)._handle
    raise wrong_type("on", on, "a name, a Column, or a list of either", "NOT_COLUMN_OR_STR")
