"""Constants in expressions, with the types that PySpark gives them."""

from datetime import date, datetime, timedelta
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.values.decimals import to_unscaled
from _kindling.values.engine_types import type_to_engine
from _kindling.values.python_types import described
from pyspark.errors import PySparkValueError, SparkRuntimeException
from pyspark.sql import types
from pyspark.sql.types import DataType

_MAX_PRECISION = 38

# A subclass comes before its base.
_TYPES: list[tuple[type | tuple[type, ...], DataType]] = [
    (type(None), types.NullType()),
    (bool, types.BooleanType()),
    (str, types.StringType()),
    (float, types.DoubleType()),
    ((bytes, bytearray), types.BinaryType()),
    (datetime, types.TimestampType()),
    (date, types.DateType()),
    (timedelta, types.DayTimeIntervalType()),
]
NUMPY_TYPES: dict[str, DataType] = {
    "bool": types.BooleanType(),
    "int8": types.ByteType(),
    "int16": types.ShortType(),
    "int32": types.IntegerType(),
    "int64": types.LongType(),
    "float32": types.FloatType(),
    "float64": types.DoubleType(),
}


def literal(value: Any) -> Handle:
    """The handle of a column that holds this constant. A list gives an array of its elements."""
    if isinstance(value, list):
        return bridge.call("F.array", *map(literal, value))
    data_type, held = typed_value(value)
    return bridge.call("values.literal", held, type_to_engine(data_type))


def typed_value(value: Any) -> tuple[DataType, Any]:
    """The constant's type, and its value as the engine's expressions hold it."""
    if type(value).__module__ == "numpy":
        return _numpy_value(value)
    for python_type, data_type in _TYPES:
        if isinstance(value, python_type):
            return data_type, data_type.toInternal(value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise PySparkValueError(
                f"{value} does not fit a bigint. Write it as a Decimal or a float.", "VALUE_OUT_OF_BOUNDS"
            )
        return (types.IntegerType() if -(2**31) <= value < 2**31 else types.LongType()), int(value)
    from decimal import Decimal

    if isinstance(value, Decimal) and value.is_finite():
        _, digits, exponent = value.as_tuple()
        scale = max(0, -int(exponent))
        data_type = types.DecimalType(min(_MAX_PRECISION, max(scale, len(digits) + max(0, int(exponent)))), scale)
        return data_type, to_unscaled([value], data_type)[0]
    raise _unsupported(value)


def _numpy_value(value: Any) -> tuple[DataType, Any]:
    element = types.StringType() if value.dtype.kind == "U" else NUMPY_TYPES.get(value.dtype.name)
    if value.ndim == 0:
        return (element, value.item()) if element else typed_value(value.item())
    if element is None or value.ndim > 1:
        raise _unsupported(value)
    return types.ArrayType(element), value.tolist()


def _unsupported(value: object) -> Exception:
    return SparkRuntimeException(
        f"A constant in a query cannot be {described(value)}. It may be None, a bool, a number, text, bytes, a date, "
        "a datetime, a timedelta or a list. For a map or a struct, use create_map or struct.",
        "UNSUPPORTED_FEATURE.LITERAL_TYPE",
    )
