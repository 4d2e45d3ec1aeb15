"""The rows that a window function sees for each row."""

import math
import sys
from typing import TYPE_CHECKING, Any

from _kindling import bridge
from _kindling.columns import column_handle, spread, wrong_type
from _kindling.handles import Handle

if TYPE_CHECKING:
    from pyspark.sql.column import Column

__all__ = ["Window", "WindowSpec"]

_LARGEST_LONG = 2**63 - 1


class WindowSpec:
    """A window for `Column.over`. Start one from `Window`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def partitionBy(self, *cols: "Column | str | list[Any]") -> "WindowSpec":
        """Each row sees only the rows that agree with it in these columns."""
        return self._with("partitionBy", [column_handle(column) for column in spread(cols)])

    def orderBy(self, *cols: "Column | str | list[Any]") -> "WindowSpec":
        """Orders each partition. Unless a frame is set, an aggregate then stops at the current row and its ties."""
        return self._with("orderBy", [column_handle(column) for column in spread(cols)])

    def rowsBetween(self, start: int, end: int) -> "WindowSpec":
        """A frame by position: `rowsBetween(-2, 0)` is the current row and the two before it."""
        return self._with("rowsBetween", _offset("start", start), _offset("end", end))

    def rangeBetween(self, start: int, end: int) -> "WindowSpec":
        """A frame by the value of the order's column: over dates, `rangeBetween(-6, 0)` is the last seven days."""
        return self._with("rangeBetween", _offset("start", start), _offset("end", end))

    def _with(self, method: str, *args: object) -> "WindowSpec":
        return WindowSpec(bridge.call_on(self._handle, method, *args))


class Window:
    """Starts a window, as in `Window.partitionBy("genre").orderBy("title")`."""

    unboundedPreceding = -_LARGEST_LONG - 1
    unboundedFollowing = _LARGEST_LONG
    currentRow = 0

    @staticmethod
    def partitionBy(*cols: "Column | str | list[Any]") -> WindowSpec:
        """Each row sees only the rows that agree with it in these columns."""
        return _all_rows().partitionBy(*cols)

    @staticmethod
    def orderBy(*cols: "Column | str | list[Any]") -> WindowSpec:
        """Orders the rows. Unless a frame is set, an aggregate then stops at the current row and its ties."""
        return _all_rows().orderBy(*cols)

    @staticmethod
    def rowsBetween(start: int, end: int) -> WindowSpec:
        """A frame by position: `rowsBetween(-2, 0)` is the current row and the two before it."""
        return _all_rows().rowsBetween(start, end)

    @staticmethod
    def rangeBetween(start: int, end: int) -> WindowSpec:
        """A frame by the value of the order's column: over dates, `rangeBetween(-6, 0)` is the last seven days."""
        return _all_rows().rangeBetween(start, end)


def _all_rows() -> WindowSpec:
    return WindowSpec(bridge.get("Window"))


def _offset(parameter: str, offset: Any) -> float:
    # Programs write `sys.maxsize` for "unbounded", and in WebAssembly that is only 2**31 - 1.
    if isinstance(offset, (int, float)) and (abs(offset) >= _LARGEST_LONG or abs(offset) == sys.maxsize):
        return math.copysign(math.inf, offset)
    if isinstance(offset, int):
        return offset
    raise wrong_type(parameter, offset, "a whole number", "NOT_INT")
