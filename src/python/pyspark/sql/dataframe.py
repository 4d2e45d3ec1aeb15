"""Tables with named, typed columns."""

from typing import Any

from _kindling import bridge
from _kindling.handles import Handle


class DataFrame:
    """A table with named, typed columns, spread over the executors."""

    def __init__(self, handle: Handle, session: Any) -> None:
        self._handle = handle
        self.sparkSession = session

    def __getitem__(self, name: str) -> Any:
        from pyspark.sql.column import Column

        return Column(bridge.call_on(self._handle, "col", name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    @property
    def write(self) -> Any:
        from pyspark.sql.readwriter import DataFrameWriter

        return DataFrameWriter(self)

    def select(self, *cols: Any) -> "DataFrame":
        handles = [col if isinstance(col, str) else col._handle for col in cols]
        return DataFrame(bridge.call_on(self._handle, "select", handles), self.sparkSession)

    def count(self) -> int:
        return bridge.call_on(self._handle, "count")

    def collect(self) -> list[Any]:
        from _kindling import values

        return values.collect(self._handle)

    def show(self, n: int = 20, truncate: bool | int = True) -> None:
        bridge.call_on(self._handle, "show", n, truncate)
