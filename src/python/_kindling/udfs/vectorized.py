"""Calls functions of pandas' series and tables."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pandas

from _kindling.values.from_pandas import values_of
from _kindling.values.into_pandas import series_of, table_of
from _kindling.values.python_types import columns_of, described
from _kindling.values.settings import PandasSettings
from _kindling.values.unpacking import Columns
from pyspark.errors import PySparkRuntimeError, PySparkTypeError
from pyspark.sql.types import DataType, StructType

_ROWS_PER_TABLE = 10_000


def for_series(function: Callable[..., Any], result: DataType, settings: PandasSettings, batch: Columns) -> list[Any]:
    return _checked(_results(function(*_arguments(batch, settings)), result, settings), batch)


def for_iterator(function: Callable[..., Any], result: DataType, settings: PandasSettings, batch: Columns) -> list[Any]:
    arguments = _arguments(batch, settings)
    outputs = function(iter([arguments[0] if len(arguments) == 1 else tuple(arguments)]))
    return _checked(list(chain.from_iterable(_results(output, result, settings) for output in outputs)), batch)


def for_aggregates(
    function: Callable[..., Any], result: DataType, settings: PandasSettings, batch: Columns
) -> list[Any]:
    """The only argument has the rows of each group."""
    struct = _struct_of_groups(batch)
    groups = (Columns(struct, len(rows), columns_of(rows, struct)) for rows in batch.columns[0])
    results = [function(*_arguments(group, settings)) for group in groups]
    return values_of(pandas.Series(results, dtype=object), result, settings)


def for_groups(function: Callable[..., Any], result: StructType, settings: PandasSettings, batch: Columns) -> list[Any]:
    """The first argument has the rows of each group, and the others are its key."""
    struct = _struct_of_groups(batch)
    takes_key = len(inspect.getfullargspec(function).args) == 2
    results = []
    for rows, *key in zip(*batch.columns, strict=True):
        table = _table(rows, struct, settings)
        results.append(_rows_of(function(tuple(key), table) if takes_key else function(table), result, settings))
    return results


def for_partition(
    function: Callable[..., Any], schema: StructType, result: StructType, settings: PandasSettings, rows: Iterable[Any]
) -> Iterator[Any]:
    remaining = iter(rows)
    chunks = iter(lambda: list(islice(remaining, _ROWS_PER_TABLE)), [])
    for output in function(_table(chunk, schema, settings) for chunk in chunks):
        yield from _rows_of(output, result, settings)


def _struct_of_groups(batch: Columns) -> StructType:
    lists: Any = batch.schema[0].dataType
    return lists.elementType


def _table(rows: Sequence[Any], struct: StructType, settings: PandasSettings) -> Any:
    return table_of(struct, columns_of(rows, struct), len(rows), settings)


def _arguments(batch: Columns, settings: PandasSettings) -> list[Any]:
    return [
        _table(values, field.dataType, settings)
        if isinstance(field.dataType, StructType)
        else series_of(values, field.dataType, settings)
        for values, field in zip(batch.columns, batch.schema, strict=True)
    ]


def _results(output: Any, result: DataType, settings: PandasSettings) -> list[Any]:
    if isinstance(result, StructType):
        return _rows_of(output, result, settings)
    if not isinstance(output, pandas.Series):
        raise PySparkTypeError(
            f"The function must return a pandas Series, but it returned {described(output)}.", "UDF_RETURN_TYPE"
        )
    return values_of(output, result, settings)


def _checked(results: list[Any], batch: Columns) -> list[Any]:
    if len(results) != batch.rows:
        raise PySparkRuntimeError(
            f"The function was given {batch.rows} rows, but returned {len(results)}. It must return one for each.",
            "SCHEMA_MISMATCH_FOR_PANDAS_UDF",
        )
    return results


def _rows_of(table: Any, struct: StructType, settings: PandasSettings) -> list[Any]:
    """Columns are matched by name if any label is text, and otherwise by position."""
    if not isinstance(table, pandas.DataFrame):
        raise PySparkTypeError(
            f"The function must return a pandas DataFrame, but it returned {described(table)}.", "UDF_RETURN_TYPE"
        )
    if table.empty and len(table.columns) == 0:
        return []
    labels, names = list(table.columns), struct.fieldNames()
    by_name = any(isinstance(label, str) for label in labels)
    if set(labels) != set(names) if by_name else len(labels) != len(names):
        raise PySparkRuntimeError(
            f"The function returned the columns {labels}, but its schema has {names}.",
            "RESULT_COLUMNS_MISMATCH_FOR_PANDAS_UDF",
        )
    series = [table[name] if by_name else table.iloc[:, i] for i, name in enumerate(names)]
    columns = [values_of(column, field.dataType, settings) for column, field in zip(series, struct, strict=True)]
    return list(zip(*columns, strict=True))
