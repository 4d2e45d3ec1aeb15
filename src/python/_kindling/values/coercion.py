"""What Spark makes of a value that is not of its column's type, where nothing verifies it first."""

import math
from collections.abc import Callable
from typing import Any

from _kindling.values.python_types import described
from pyspark.errors import PySparkTypeError
from pyspark.sql import types
from pyspark.sql.types import DataType

Report = Callable[[object, DataType, object], None]
"""Is told of a value that was lost: the value, the type, and what stands in its place."""

_CROSSING_MODULES = ("builtins", "datetime", "decimal", "array", "collections")


def coerce(value: Any, data_type: DataType, report: Report) -> Any:
    if isinstance(data_type, types.StructType):
        return value
    if isinstance(data_type, (types.DatetimeType, types.AnsiIntervalType, types.CalendarIntervalType)):
        raise PySparkTypeError(
            f"A {data_type.simpleString()} cannot be made from {described(value)}. "
            "Give it a value from the module datetime, or use a string column and cast that.",
            "CANNOT_ACCEPT_OBJECT_IN_TYPE",
        )
    if not isinstance(value, (tuple, dict)) and type(value).__module__ not in _CROSSING_MODULES:
        raise PySparkTypeError(
            f"A {data_type.simpleString()} cannot be made from {described(value)}. "
            "Convert it to one of Python's own types, as with int(), float(), str() or tolist().",
            "CANNOT_ACCEPT_OBJECT_IN_TYPE",
        )
    if isinstance(data_type, (types.StringType, types.CharType, types.VarcharType)):
        return java_text(value)
    if isinstance(data_type, types.BinaryType) and isinstance(value, str):
        return value.encode()
    report(value, data_type, None)
    return None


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
            return "{" + ", ".join(f"{java_text(key)}={java_text(item)}" for key, item in value.items()) + "}"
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
