"""From columns of Python's values to pandas, with the dtypes that PySpark gives."""

from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from typing import Any

import numpy
import pandas

from _kindling.values.settings import PandasSettings
from pyspark.sql import types
from pyspark.sql.types import DataType, Row, StructType


def table_of(schema: StructType, columns: Sequence[Sequence[Any]], rows: int, settings: PandasSettings) -> Any:
    series = [series_of(values, field.dataType, settings) for values, field in zip(columns, schema, strict=True)]
    table = pandas.DataFrame(dict(enumerate(series)), index=pandas.RangeIndex(rows))
    # Set afterwards, since two columns may have one name.
    table.columns = schema.fieldNames()
    return table


def series_of(values: Sequence[Any], data_type: DataType, settings: PandasSettings) -> Any:
    match data_type:
        case types.TimestampType() if settings.time_zone != "UTC":
            instants = pandas.Series(values, dtype="datetime64[ns]").dt.tz_localize(UTC)
            return instants.dt.tz_convert(zone_named(settings.time_zone)).dt.tz_localize(None)
        case types.TimestampType() | types.TimestampNTZType():
            return pandas.Series(values, dtype="datetime64[ns]")
        case types.DayTimeIntervalType():
            return pandas.Series(values, dtype="timedelta64[ns]")
        case types.StringType():
            return pandas.Series(values, dtype="str" if values and settings.uses_arrow else None)
    if convert := _nested_converter(data_type, settings):
        values = [convert(value) for value in values]
    return pandas.Series(_array_of(values, data_type))


def zone_named(name: str) -> tzinfo:
    """Pyodide's `zoneinfo` has no zones, but `dateutil`, which pandas needs, carries its own."""
    from dateutil import tz

    offset = name.removeprefix("UTC").removeprefix("GMT")
    return pandas.Timestamp(f"2000-01-01T00:00{offset}").tzinfo if offset[:1] in ("+", "-") else tz.gettz(name) or UTC


def _array_of(values: Sequence[Any], data_type: DataType) -> Any:
    match data_type:
        case types.IntegralType():
            return numpy.array(values, dtype="float64" if None in values else f"int{data_type._bits}")
        case types.DoubleType() | types.FloatType():
            return numpy.array(values, dtype="float64" if isinstance(data_type, types.DoubleType) else "float32")
        case types.BooleanType() if None not in values:
            return numpy.array(values, dtype=bool)
    return numpy.fromiter(values, dtype=object, count=len(values))


def _nested_converter(data_type: DataType, settings: PandasSettings) -> Callable[[Any], Any] | None:
    """Timestamps go to the session's zone. By Arrow's rules, arrays are NumPy's and structs are dicts."""
    if isinstance(data_type, types.TimestampType):
        zone = zone_named(settings.time_zone)
        return lambda time: time and pandas.Timestamp(time, tz=UTC).tz_convert(zone).tz_localize(None)
    found = [_nested_converter(part, settings) for _, part, _ in data_type._tree_parts()]
    if not found or not (any(found) or settings.uses_arrow):
        return None
    parts = [convert or (lambda value: value) for convert in found]

    def convert_whole(value: Any) -> Any:
        if value is None:
            return None
        if isinstance(data_type, types.MapType):
            return {parts[0](key): parts[1](item) for key, item in value.items()}
        if isinstance(data_type, types.ArrayType):
            elements = [parts[0](element) for element in value]
            return _array_of(elements, data_type.elementType) if settings.uses_arrow else elements
        row = Row(*value.__fields__)(*(convert(item) for convert, item in zip(parts, value, strict=True)))
        return row.asDict() if settings.uses_arrow else row

    return convert_whole
