"""The methods of `DataFrame` that run a job, or print."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from _kindling import bridge, values
from _kindling.columns import wrong_type
from _kindling.frames.arguments import whole_number
from _kindling.frames.base import FrameBase
from _kindling.frames.row_steps import row_count
from _kindling.frames.show import table_text
from pyspark.errors import IllegalArgumentException, PySparkValueError

if TYPE_CHECKING:
    from pyspark.core.rdd import RDD
    from pyspark.sql.types import Row

_DEFAULT_TRUNCATE = 20
_EXPLAIN_MODES = ("simple", "extended", "codegen", "cost", "formatted")


class Actions(FrameBase):
    def collect(self) -> "list[Row]":
        """All the rows."""
        return values.collect(self._handle)

    def take(self, num: int) -> "list[Row]":
        """The first rows. It computes only as many partitions as it needs."""
        return values.collect(self._handle, row_count("take", num))

    def tail(self, num: int) -> "list[Row]":
        """The last rows."""
        return values.collect(bridge.call("frames.tail", self._handle, row_count("tail", num)))

    def first(self) -> "Row | None":
        """The first row, or `None` if there is none."""
        return next(iter(self.take(1)), None)

    def head(self, n: int | None = None) -> Any:
        """`first`, or with a count, `take`."""
        return self.first() if n is None else self.take(n)

    def count(self) -> int:
        """The number of rows."""
        return bridge.call_on(self._handle, "count")

    def isEmpty(self) -> bool:
        """Whether there are no rows."""
        return bridge.call_on(self._derive("select")._handle, "isEmpty")

    def toLocalIterator(self, prefetchPartitions: bool = False) -> "Iterator[Row]":
        """The rows, fetched a partition at a time."""
        for index in range(bridge.call("frames.partitionCount", self._handle)):
            yield from values.collect(bridge.call("frames.partition", self._handle, index))

    def toPandas(self) -> Any:
        """All the rows, as a DataFrame of pandas."""
        return values.to_pandas(self)

    @functools.cached_property
    def rdd(self) -> "RDD":
        """The rows as an RDD of `Row`, in the same partitions."""
        return values.rdd_of(self)

    def toJSON(self, use_unicode: bool = True) -> "RDD":
        """An RDD with each row as JSON: text, or with `use_unicode=False`, bytes."""
        lines = values.json_rdd_of(self)
        return lines if use_unicode else lines.map(str.encode)

    def foreach(self, f: "Callable[[Row], object]") -> None:
        """Calls a function with each row, on the executors."""
        self.rdd.foreach(f)

    def foreachPartition(self, f: "Callable[[Iterator[Row]], object]") -> None:
        """Calls a function with the rows of each partition, on the executors."""
        self.rdd.foreachPartition(f)

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        """Prints the first rows. Cells are cut to 20 characters, or to `truncate`, unless that is `False`."""
        if not isinstance(vertical, bool):
            raise wrong_type("vertical", vertical, "a boolean", "NOT_BOOL")
        try:
            most = _DEFAULT_TRUNCATE if truncate is True else int(truncate)
        except ValueError:
            raise wrong_type("truncate", truncate, "a boolean or a whole number", "NOT_BOOL") from None
        print(self._table_text(max(0, whole_number("n", n)), most, vertical))

    def _table_text(self, count: int, truncate: int, vertical: bool = False) -> str:
        return table_text(
            bridge.call("frames.texts", self._session._own, self._handle, count + 1), count, truncate, vertical
        )

    def printSchema(self, level: int | None = None) -> None:
        """Prints the columns and their types as a tree, down to this depth."""
        print(self.schema.treeString(level) if level and level > 0 else self.schema.treeString())

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        """Prints Kindling's physical plan. Any mode but `"simple"` adds the logical plan and the stages."""
        if extended is not None and mode is not None:
            raise PySparkValueError("explain takes extended or mode, and not both.", "CANNOT_SET_TOGETHER")
        chosen = mode or (extended if isinstance(extended, str) else "extended" if extended else "simple")
        if chosen.lower() not in _EXPLAIN_MODES:
            raise IllegalArgumentException(f"explain has no mode {chosen!r}. Choose from {', '.join(_EXPLAIN_MODES)}.")
        sections = bridge.call("frames.explain", self._handle).split("\n\n")
        shown = [part for part in sections if chosen.lower() != "simple" or part.startswith("== Physical")]
        print("\n\n".join(shown).replace(" plan ==\n", " Plan ==\n") + "\n\n")
