"""Reads types from Spark's JSON form."""

import re
from itertools import combinations_with_replacement
from typing import Any

from pyspark.errors import PySparkValueError
from pyspark.sql import types

_SIMPLE_TYPES: list[types.DataType] = [
    types.NullType(),
    types.BooleanType(),
    types.StringType(),
    types.BinaryType(),
    types.ByteType(),
    types.ShortType(),
    types.IntegerType(),
    types.LongType(),
    types.FloatType(),
    types.DoubleType(),
    types.DateType(),
    types.TimestampType(),
    types.TimestampNTZType(),
    types.CalendarIntervalType(),
    *(
        interval(*fields)
        for interval in (types.DayTimeIntervalType, types.YearMonthIntervalType)
        for fields in combinations_with_replacement(range(len(interval._units)), 2)
    ),
]
_BY_NAME = {str(simple.jsonValue()): simple for simple in _SIMPLE_TYPES} | {"decimal": types.DecimalType()}
_NESTED = {"array": types.ArrayType, "map": types.MapType, "struct": types.StructType}


def type_from_json(form: str | dict[str, Any]) -> types.DataType:
    if isinstance(form, dict):
        if nested := _NESTED.get(form["type"]):
            return nested.fromJson(form)
    elif form in _BY_NAME:
        return _BY_NAME[form]
    elif sizes := re.fullmatch(r"decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)", form):
        return types.DecimalType(int(sizes[1]), int(sizes[2]))
    elif sizes := re.fullmatch(r"(var)?char\(\s*(\d+)\s*\)", form):
        return (types.VarcharType if sizes[1] else types.CharType)(int(sizes[2]))
    raise PySparkValueError(
        f"{form!r} is no type in Spark's JSON form, which has names such as 'integer', 'long' and 'string'. "
        "For SQL's spellings, use DataType.fromDDL.",
        "CANNOT_PARSE_DATATYPE",
    )
