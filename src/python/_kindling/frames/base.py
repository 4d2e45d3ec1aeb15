"""What every part of `DataFrame` rests on: its handle, its columns, and the way to make another."""

from typing import TYPE_CHECKING, Any, Self, cast

from _kindling import bridge, values
from _kindling.columns import wrong_type
from _kindling.frames.arguments import quoted
from _kindling.handles import Handle
from pyspark.errors import PySparkIndexError
from pyspark.sql.column import Column

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession
    from pyspark.sql.types import StructType


class FrameBase:
    def __init__(self, handle: Handle, session: "SparkSession") -> None:
        self._handle = handle
        self._session = session
        self._names: list[str] | None = None
        self._schema: StructType | None = None

    @property
    def sparkSession(self) -> "SparkSession":
        """The session that made this DataFrame."""
        return self._session

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._column_names())

    @property
    def schema(self) -> "StructType":
        """The names and types of the columns."""
        if self._schema is None:
            self._schema = cast("StructType", values.type_from_engine(bridge.call("frames.schema", self._handle)))
        return self._schema

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        """Each column's name and type, as text."""
        return [(field.name, field.dataType.simpleString()) for field in self.schema.fields]

    def _column_names(self) -> list[str]:
        if self._names is None:
            self._names = list(bridge.call("frames.columns", self._handle))
        return self._names

    def _column(self, name: str) -> Column:
        return Column(bridge.call("frames.column", self._handle, name))

    def _column_at(self, ordinal: int) -> Column:
        """Counts from 1."""
        names = self._column_names()
        if not 1 <= ordinal <= len(names):
            raise PySparkIndexError(f"There is no column {ordinal}: they are numbered from 1 to {len(names)}.")
        return self._column(quoted(names[ordinal - 1]))

    def _wrap(self, handle: Handle) -> Self:
        return type(self)(handle, self._session)

    def _derive(self, method: str, *args: object) -> Self:
        """Calls a method of the kernel's DataFrame, and analyses the result."""
        return self._wrap(bridge.call("frames.derive", self._session._own, self._handle, method, args))

    def _step(self, name: str, *args: object) -> Self:
        """As `_derive`, for a step of `calls/frame-steps.ts`."""
        return self._wrap(bridge.call("frames.step", self._session._own, self._handle, name, args))


def other_handle(other: Any) -> Handle:
    if isinstance(other, FrameBase):
        return other._handle
    raise wrong_type("other", other, "a DataFrame", "NOT_DATAFRAME")
