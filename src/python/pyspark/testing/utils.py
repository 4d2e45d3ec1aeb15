"""Compares DataFrames and schemas."""

import itertools
import math
from decimal import Decimal
from typing import Any

from _kindling.missing import unsupported
from pyspark.errors import PySparkAssertionError
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.types import ArrayType, DataType, MapType, Row, StructType

__all__ = ["assertDataFrameEqual", "assertSchemaEqual"]

_MAX_LISTED_ROWS = 50


def assertSchemaEqual(
    actual: StructType,
    expected: StructType,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
) -> None:
    """Raises `PySparkAssertionError` unless the schemas have the same names and types."""
    outlines: list[object] = []
    for schema in (actual, expected):
        if not isinstance(schema, StructType):
            raise PySparkAssertionError(
                f"A schema is a StructType, but this is a {type(schema).__name__}.", "NOT_STRUCT"
            )
        fields = sorted(schema.fields, key=lambda field: field.name) if ignoreColumnOrder else schema.fields
        columns = _outline(StructType(fields), ignoreNullable)
        outlines.append([column[1:] for column in columns] if ignoreColumnName else columns)
    if outlines[0] != outlines[1]:
        raise PySparkAssertionError(
            f"The schemas differ.\n  actual: {actual}\nexpected: {expected}", "DIFFERENT_SCHEMA"
        )


def assertDataFrameEqual(
    actual: DataFrame | list[Row],
    expected: DataFrame | list[Row],
    checkRowOrder: bool = False,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
    ignoreColumnType: bool = False,
    maxErrors: int | None = None,
    showOnlyDiff: bool = False,
    includeDiffRows: bool = False,
) -> None:
    """Raises `PySparkAssertionError` unless both have the same schema and, within the tolerances, the same rows."""
    if actual is None and expected is None:
        return
    sides = [_prepared(side, ignoreColumnOrder, ignoreColumnType) for side in (actual, expected)]
    if isinstance(sides[0], DataFrame) and isinstance(sides[1], DataFrame):
        assertSchemaEqual(sides[0].schema, sides[1].schema, ignoreNullable, ignoreColumnName=ignoreColumnName)
    rows = [side.collect() if isinstance(side, DataFrame) else side for side in sides]
    pairs = list(itertools.zip_longest(*(side if checkRowOrder else sorted(side, key=_sort_key) for side in rows)))
    unequal = [(a, b) for a, b in pairs if not _is_close(a, b, rtol, atol)]
    if not unequal:
        return
    listed = "".join(f"\n  actual: {a}\nexpected: {b}\n" for a, b in unequal[: maxErrors or _MAX_LISTED_ROWS])
    error = PySparkAssertionError(f"{len(unequal)} of {len(pairs)} rows differ.\n{listed}", "DIFFERENT_ROWS")
    vars(error)["data"] = unequal[:maxErrors] if includeDiffRows else None
    raise error


def _prepared(side: object, sorts_columns: bool, ignores_types: bool) -> DataFrame | list[Row]:
    if isinstance(side, list):
        return side
    if type(side).__module__.startswith("pandas"):
        raise unsupported("assertDataFrameEqual for pandas", "Use pandas.testing.assert_frame_equal.")
    if not isinstance(side, DataFrame):
        message = f"Each side is a DataFrame or a list of rows, but one is a {type(side).__name__}."
        raise PySparkAssertionError(message, "INVALID_TYPE_DF_EQUALITY_ARG")
    names = sorted(side.columns) if sorts_columns else side.columns
    if not (sorts_columns or ignores_types):
        return side
    columns = [side[side.columns.index(name)] for name in names]
    return side.select([column.cast("string") for column in columns] if ignores_types else columns)


def _outline(kind: DataType, ignores_nulls: bool) -> Any:
    """Plain data that is equal for equal types."""
    if isinstance(kind, StructType):
        return [(f.name, _outline(f.dataType, ignores_nulls), ignores_nulls or f.nullable) for f in kind.fields]
    if isinstance(kind, ArrayType):
        return (_outline(kind.elementType, ignores_nulls), ignores_nulls or kind.containsNull)
    if isinstance(kind, MapType):
        parts = [_outline(part, ignores_nulls) for part in (kind.keyType, kind.valueType)]
        return (*parts, ignores_nulls or kind.valueContainsNull)
    return kind


def _sort_key(value: Any) -> str:
    """Leaves out the names of fields and the order of keys, which must not change the order of the rows."""
    if isinstance(value, dict):
        return str(sorted(map(_sort_key, value.items())))
    return str([*map(_sort_key, value)]) if isinstance(value, (list, tuple)) else repr(value)


def _is_close(a: Any, b: Any, rtol: float, atol: float) -> bool:
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        return len(a) == len(b) and all(_is_close(x, y, rtol, atol) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_is_close(a[key], b[key], rtol, atol) for key in a)
    if a != b and type(a) is type(b) and isinstance(a, (float, Decimal)):
        if not (math.isfinite(a) and math.isfinite(b)):
            return math.isnan(a) and math.isnan(b)
        return abs(float(a - b)) <= atol + rtol * abs(float(b))
    return a == b
