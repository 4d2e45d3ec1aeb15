"""From pandas and NumPy to Python's values."""

from datetime import UTC
from typing import Any

import numpy
import pandas

from _kindling.values.coercion import ArrowCoercion, Coercion
from _kindling.values.inference import infer_column
from _kindling.values.into_pandas import zone_named
from _kindling.values.literals import NUMPY_TYPES
from _kindling.values.schemas import SOURCE
from _kindling.values.settings import PandasSettings
from pyspark.errors import PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import DataType, StructField, StructType

Declared = DataType | list[str] | None


def read_table(data: Any, declared: Declared, settings: PandasSettings) -> tuple[list[Any], Declared, Coercion | None]:
    """The rows, the schema or the names, and how to coerce values if that is not as for a list of rows."""
    if isinstance(data, numpy.ndarray):
        element, data = NUMPY_TYPES.get(data.dtype.name), _table_of_array(data)
        if declared is None and element:
            declared = StructType([StructField(name, element) for name in data.columns])
    declared = [str(name) for name in data.columns] if declared is None else declared
    series = [data.iloc[:, position] for position in range(data.shape[1])]
    known = [field.dataType for field in declared] if isinstance(declared, StructType) else []
    columns = [values_of(column, known[i] if i < len(known) else None, settings) for i, column in enumerate(series)]
    records = list(zip(*columns, strict=True))
    if not settings.uses_arrow:
        return records, declared, None
    if isinstance(declared, list):
        named = zip(declared, series, columns, strict=True)
        declared = StructType([StructField(name, _arrow_type(one, values, name)) for name, one, values in named])
    return records, declared, ArrowCoercion(SOURCE)


def _table_of_array(array: Any) -> Any:
    if array.ndim not in (1, 2):
        raise PySparkValueError(
            f"A table is made from an array of 1 or 2 dimensions, but this has {array.ndim}.",
            "INVALID_NDARRAY_DIMENSION",
        )
    width = 1 if array.ndim == 1 else array.shape[1]
    return pandas.DataFrame(array, columns=["value"] if width == 1 else [f"_{i + 1}" for i in range(width)])


def values_of(series: Any, data_type: DataType | None, settings: PandasSettings) -> list[Any]:
    """Without Arrow's rules NaN stays a number, and a naive time is in the session's zone only if it has a type."""
    if series.dtype.kind == "M":
        is_instant = isinstance(data_type, types.TimestampType) or (data_type is None and settings.uses_arrow)
        if series.dt.tz is None and is_instant:
            zone = zone_named(settings.time_zone)
            series = series.dt.tz_localize(zone, ambiguous=False).dt.tz_convert(UTC)
        values = [time.to_pydatetime(warn=False) for time in series]
    elif series.dtype.kind == "m":
        values = [length if length is pandas.NaT else length.to_pytimedelta() for length in series]
    else:
        values = series.tolist()
    for row in numpy.flatnonzero(series.isna()):
        if settings.uses_arrow or not isinstance(values[row], float):
            values[row] = None
    return values


def _arrow_type(series: Any, values: list[Any], name: str) -> DataType:
    """Arrow goes by the dtype, and reads dicts as structs."""
    if known := NUMPY_TYPES.get(series.dtype.name.lower().removesuffix("ean")):
        return known
    return infer_column([_as_inferred(value) for value in values], name)


def _as_inferred(value: Any) -> Any:
    if isinstance(value, dict):
        return types.Row(**{key: _as_inferred(item) for key, item in value.items()})
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_as_inferred(element) for element in value] if isinstance(value, list) else value
