"""What Spark makes of a value that is not of its column's type, where nothing verifies it first."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from _kindling.values.decimals import wrap
from _kindling.values.map_order import as_spark_receives
from _kindling.values.python_types import classes_for, described
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import DataType, IntegralType

_TIME_TYPES = (types.DatetimeType, types.AnsiIntervalType, types.CalendarIntervalType)

_MODULES_THAT_JAVA_READS = ("builtins", "datetime", "decimal", "array", "collections")


class Coercion(Protocol):
    notices: list[str]

    def convert(self, value: Any, data_type: DataType) -> Any: ...

    def narrow(self, integer: int, data_type: IntegralType) -> int: ...

    def arrange(self, entries: dict[Any, Any]) -> dict[Any, Any]: ...


class JavaCoercion:
    """PySpark's default, by which most such values become null without a word. Here a notice says so.

    A notice names no value and no count, so that it is the same from every partition, and is shown once.
    """

    def __init__(self, source: str, to_text: Callable[[Any], str]) -> None:
        """`source` begins a sentence, as in "The function f returned"."""
        self._source = source
        self._to_text = to_text
        self.notices: list[str] = []

    def convert(self, value: Any, data_type: DataType) -> Any:
        if isinstance(data_type, types.StringType):
            if isinstance(value, float) and math.isnan(value):
                self.notify(
                    f'NaN where the type is string. As in Spark, it became the text "{self._to_text(value)}". '
                    "For null, use None: in pandas, table.astype(object).where(table.notna(), None)."
                )
            return self._to_text(value)
        if isinstance(data_type, _TIME_TYPES):
            raise _refusal(self._source, value, data_type, "Use the module datetime, or cast a column of strings.")
        if not isinstance(value, (tuple, dict)) and type(value).__module__ not in _MODULES_THAT_JAVA_READS:
            advice = "Convert it to one of Python's own types, as with int(), float(), str() or tolist()."
            raise _refusal(self._source, value, data_type, advice)
        if isinstance(data_type, types.BinaryType) and isinstance(value, str):
            return value.encode()
        self.notify(
            f"{type(value).__name__} values where the type is {data_type.simpleString()}. As in Spark, they became "
            "null. Convert them, or declare another type."
        )
        return None

    def narrow(self, integer: int, data_type: IntegralType) -> int:
        self.notify(
            f"numbers that are too large for the type {data_type.simpleString()}. As in Spark, they kept only their "
            "lowest bits. Declare a wider type."
        )
        return wrap(integer, data_type._bits)

    def arrange(self, entries: dict[Any, Any]) -> dict[Any, Any]:
        return as_spark_receives(entries)

    def notify(self, finding: str) -> None:
        if (notice := f"{self._source} {finding}") not in self.notices:
            self.notices.append(notice)


class ArrowCoercion:
    """Where PySpark goes through Arrow, a value is converted if that loses nothing, and is otherwise an error."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.notices: list[str] = []

    def convert(self, value: Any, data_type: DataType) -> Any:
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(data_type, types.StringType):
            return python_text(value)
        if isinstance(data_type, IntegralType) and isinstance(value, (int, float)) and value % 1 == 0:
            return int(value)
        if isinstance(data_type, (types.DoubleType, types.FloatType)) and isinstance(value, int):
            return float(value)
        if isinstance(value, classes_for(data_type)):
            return value
        raise _refusal(self._source, value, data_type, "Convert it, or declare another type.")

    def narrow(self, integer: int, data_type: IntegralType) -> int:
        raise PySparkValueError(
            f"{self._source} {integer}, which is too large for the type {data_type.simpleString()}. "
            "Declare a wider type.",
            "VALUE_OUT_OF_BOUNDS",
        )

    def arrange(self, entries: dict[Any, Any]) -> dict[Any, Any]:
        return entries


def _refusal(source: str, value: object, data_type: DataType, advice: str) -> Exception:
    return PySparkTypeError(
        f"{source} {described(value)} where the type is {data_type.simpleString()}. {advice}",
        "CANNOT_ACCEPT_OBJECT_IN_TYPE",
    )


def python_text(value: Any) -> str:
    return java_text(value) if isinstance(value, bool) else str(value)


def java_text(value: Any) -> str:
    """The text that Java gives the value. Where that is only an address or a dump of fields, it is Python's."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case float():
            return _java_double(value)
        case list() | set() | frozenset():
            return f"[{', '.join(map(java_text, value))}]"
        case dict():
            return (
                "{"
                + ", ".join(f"{java_text(key)}={java_text(item)}" for key, item in as_spark_receives(value).items())
                + "}"
            )
        case _:
            return str(value)


def _java_double(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    from decimal import Decimal

    exact = Decimal(repr(value))
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    return f"{'-' if value < 0 else ''}{digits[0]}.{digits[1:] or '0'}E{exact.adjusted()}"
