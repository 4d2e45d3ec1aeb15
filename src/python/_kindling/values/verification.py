"""Checks values against a schema that the user declared, a column at a time."""

from collections.abc import Sequence
from types import NoneType
from typing import Any

from _kindling.values.python_types import (
    classes_for,
    classes_in,
    columns_of,
    described,
    elements_of,
    present,
)
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import DataType, StructType


def verify_columns(columns: Sequence[Sequence[Any]], schema: StructType, checks_types: bool) -> None:
    """Nulls are checked even without `checks_types`, since the schema will be taken at its word."""
    for values, field in zip(columns, schema, strict=True):
        _verify(values, field.dataType, field.nullable, f'The column "{field.name}"', checks_types)


def verify_result(values: Sequence[Any], data_type: DataType, subject: str) -> None:
    """Checks a UDF's results only for nulls where its type says that there are none."""
    if data_type != data_type._as_nullable():
        _verify(values, data_type, True, subject, checks_types=False)


def verify_records(records: Sequence[Any], checks_types: bool) -> None:
    """Checks only that each can be a row."""
    for found in classes_in(records):
        record = next(record for record in records if type(record) is found)
        if not _is_record(record):
            raise (PySparkTypeError if checks_types else PySparkValueError)(
                f"A row must be a tuple, a list, a Row, a dict or an object, but one is {described(record)}. "
                "For a single column, write each value as (value,).",
                "FIELD_DATA_TYPE_UNACCEPTABLE" if checks_types else "UNEXPECTED_TUPLE_WITH_STRUCT",
            )


def _is_record(value: object) -> bool:
    return isinstance(value, (tuple, list, dict)) or hasattr(value, "__dict__")


def _verify(values: Sequence[Any], data_type: DataType, is_nullable: bool, subject: str, checks_types: bool) -> None:
    classes = classes_in(values)
    if NoneType in classes and not is_nullable:
        raise PySparkValueError(
            f"{subject} is declared not nullable, but it has None. Give it a value, or make it nullable.",
            "FIELD_NOT_NULLABLE_WITH_NAME",
        )
    if isinstance(data_type, types.StringType):
        return
    values = present(values, classes)
    misfits = {found for found in classes - {NoneType} if not issubclass(found, classes_for(data_type))}
    if isinstance(data_type, StructType):
        misfits = classes_in(value for value in values if type(value) in misfits and not _is_record(value))
    if isinstance(data_type, types.IntegralType):
        misfits |= classes & {bool}
    if misfits:
        if checks_types or not is_nullable:
            raise _wrong_type(next(value for value in values if type(value) in misfits), data_type, subject)
        values = [value for value in values if type(value) not in misfits]
    inner = subject[0].lower() + subject[1:]
    match data_type:
        case types.IntegralType() if checks_types and values:
            _verify_range(values, data_type, subject)
        case types.ArrayType(elementType=element, containsNull=may_be_null):
            _verify(elements_of(values), element, may_be_null, f"An element of {inner}", checks_types)
        case types.MapType(keyType=key, valueType=item, valueContainsNull=may_be_null):
            _verify(elements_of(values), key, False, f"A key of {inner}", checks_types)
            items = elements_of(entries.values() for entries in values)
            _verify(items, item, may_be_null, f"A value of {inner}", checks_types)
        case StructType():
            for column, field in zip(columns_of(values, data_type), data_type, strict=True):
                _verify(column, field.dataType, field.nullable, f'The field "{field.name}" of {inner}', checks_types)


def _wrong_type(value: object, data_type: DataType, subject: str) -> Exception:
    names = " or ".join(accepted.__name__ for accepted in classes_for(data_type)) or "only None"
    return PySparkTypeError(
        f"{subject} has the type {data_type!r}, which takes {names}, but it has {described(value)}. "
        "Convert the value, or declare another type.",
        "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME",
    )


def _verify_range(integers: Sequence[int], data_type: types.IntegralType, subject: str) -> None:
    limit = 1 << (data_type._bits - 1)
    for extreme in (min(integers), max(integers)):
        if not -limit <= extreme < limit:
            raise PySparkValueError(
                f"{subject} has the type {data_type!r}, which runs from {-limit} to {limit - 1}, but it has {extreme}. "
                "Declare a wider type.",
                "VALUE_OUT_OF_BOUNDS",
            )
