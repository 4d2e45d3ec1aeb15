"""Which of Python's values belong to which type."""

from array import array
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import chain
from types import NoneType
from typing import Any

from pyspark.errors import PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import DataType, StructType

_MAX_SHOWN_CHARACTERS = 80


def classes_for(data_type: DataType) -> tuple[type, ...]:
    """The classes whose values need no coercion. A struct is also made from any object that has attributes."""
    match data_type:
        case types.IntegralType():
            return (int,)
        case types.DoubleType() | types.FloatType():
            return (float,)
        case types.StringType():
            return (str,)
        case types.BooleanType():
            return (bool,)
        case types.BinaryType():
            return (bytes, bytearray)
        case types.DecimalType():
            from decimal import Decimal

            return (Decimal,)
        case types.DateType():
            return (date,)
        case types.TimestampType() | types.TimestampNTZType():
            return (datetime,)
        case types.DayTimeIntervalType():
            return (timedelta,)
        case types.ArrayType():
            return (list, tuple, array)
        case types.MapType():
            return (dict,)
        case StructType():
            return (tuple, list, dict)
        case _:
            return ()


def classes_in(values: Iterable[Any]) -> set[type]:
    return set(map(type, values))


def present(values: Sequence[Any], classes: set[type]) -> Sequence[Any]:
    return [value for value in values if value is not None] if NoneType in classes else values


def elements_of(lists: Iterable[Any]) -> list[Any]:
    return list(chain.from_iterable(lists))


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MAX_SHOWN_CHARACTERS else f"{text[:_MAX_SHOWN_CHARACTERS]}..."


def described(value: object) -> str:
    return "None" if value is None else f"the {type(value).__name__} {shown(value)}"


def columns_of(records: Sequence[Any], struct: StructType) -> list[Sequence[Any]]:
    """The values of each field. All the fields of a record that is `None` are `None`."""
    width = len(struct)
    if not all(issubclass(found, (tuple, list)) for found in classes_in(records)):
        nothing = (None,) * width
        records = [nothing if record is None else struct._values_of(record) for record in records]
    if set(map(len, records)) - {width}:
        record = next(record for record in records if len(record) != width)
        raise PySparkValueError(
            f"{shown(record)} has {len(record)} values, but there are {width} fields: "
            f"{', '.join(struct.fieldNames())}. Use None for a value that is missing.",
            "FIELD_STRUCT_LENGTH_MISMATCH",
        )
    flat = elements_of(records)
    return [flat[position::width] for position in range(width)]
