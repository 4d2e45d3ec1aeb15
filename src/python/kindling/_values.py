"""What the module's calls give and take."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any, SupportsFloat

from _kindling.columns import ColumnBase
from _kindling.handles import Handle
from pyspark import RDD
from pyspark.sql import DataFrame
from pyspark.sql.types import Row, StructType


class KernelObject:
    """Something that stays in the kernel, such as a graph or a model."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __repr__(self) -> str:
        return f"<kindling {type(self).__name__}>"

    def _kindling_output_(self) -> Handle:
        return self._handle


class Record(dict[Any, Any]):
    """A dict whose keys are attributes too, so that `study.best.score` is `study.best["score"]`."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"This result has no {name}. It has {', '.join(map(str, self))}.", name=None)

    def __dir__(self) -> list[str]:
        return [*(key for key in self if isinstance(key, str)), *dir(dict)]


class ShownRecord(Record):
    """One that a cell shows in a form of its own, as it does a model's evaluation."""

    def __init__(self, fields: Mapping[Any, Any], handle: Handle) -> None:
        super().__init__(fields)
        self._handle = handle

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (dict(self),)

    def _kindling_output_(self) -> Handle:
        return self._handle


def has_fields(value: object) -> bool:
    return isinstance(value, Row) and hasattr(value, "__fields__")


def without_libraries(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own. Any other stays as it is."""
    if type(value).__module__.partition(".")[0] not in ("numpy", "pandas"):
        return value
    if hasattr(value, "columns"):
        return value.to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else value


def as_moment(value: date) -> datetime:
    """A day, or a time with no zone, keeps what it reads as, since the kernel shows moments in UTC."""
    moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def to_kernel(value: Any) -> Any:
    value = without_libraries(value)
    if value is None or isinstance(value, (str, int, float, bytes, Handle)):
        return value
    if isinstance(value, (DataFrame, ColumnBase, KernelObject)):
        return value._handle
    if has_fields(value):
        value = value.asDict()
    if isinstance(value, Mapping):
        return {key: to_kernel(item) for key, item in value.items()}
    if isinstance(value, date):
        return as_moment(value)
    if isinstance(value, SupportsFloat):
        return float(value)
    if isinstance(value, StructType):
        return value.toDDL()
    if isinstance(value, RDD):
        raise TypeError("An RDD cannot be used here. Make a DataFrame of it with toDF, or a list with collect.")
    if isinstance(value, Iterable):
        return [to_kernel(item) for item in value]
    if callable(value):
        raise TypeError("A Python function cannot be used here. Compute its values first, as a column or a list.")
    return value
