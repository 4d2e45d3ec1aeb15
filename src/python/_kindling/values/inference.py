"""Finds a schema for Python's values by PySpark's rules, a column at a time."""

from array import array
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import reduce
from itertools import zip_longest
from types import NoneType
from typing import Any

from _kindling.values.python_types import classes_in, described, elements_of, shown
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import ArrayType, DataType, MapType, NullType, Row, StructField, StructType

_ATOMIC_TYPES: dict[type, DataType] = {
    NoneType: NullType(),
    bool: types.BooleanType(),
    int: types.LongType(),
    float: types.DoubleType(),
    str: types.StringType(),
    bytes: types.BinaryType(),
    bytearray: types.BinaryType(),
    date: types.DateType(),
    datetime: types.TimestampType(),
    timedelta: types.DayTimeIntervalType(),
}
_INTEGERS_BY_BYTES = {1: types.ByteType, 2: types.ShortType, 4: types.IntegerType, 8: types.LongType}
_GIVE_SCHEMA = "give a schema, as in 'id int, name string'."


def infer_schema(records: Sequence[Any], names: Sequence[str] | None = None) -> StructType:
    """`names` stand for `_1`, `_2` and so on in plain tuples. A column of nothing but `None` gets `NullType`."""
    structs = (_infer_struct(group, names, "") for group in _by_class(records))
    return reduce(lambda left, right: _merge_structs(left, right, ""), structs)


def merge_schemas(left: StructType, right: StructType) -> StructType:
    return _merge_structs(left, right, "")


def undetermined_columns(schema: StructType) -> list[str]:
    return [field.name for field in schema if _has_null_type(field.dataType)]


def check_determined(schema: StructType, searched: str = "") -> None:
    if names := undetermined_columns(schema):
        raise PySparkValueError(
            f'The type of the column "{names[0]}" cannot be told, since it has only None or empty collections'
            f"{searched}. Instead, {_GIVE_SCHEMA}",
            "CANNOT_DETERMINE_TYPE",
        )


def _has_null_type(data_type: DataType) -> bool:
    return isinstance(data_type, NullType) or any(_has_null_type(part) for _, part, _ in data_type._tree_parts())


def _by_class(values: Sequence[Any]) -> Iterable[Sequence[Any]]:
    """The values of each class, in the order in which the classes first occur."""
    if len(classes_in(values)) == 1:
        return [values]
    return ([value for value in values if type(value) is found] for found in dict.fromkeys(map(type, values)))


def infer_column(values: Sequence[Any], path: str) -> DataType:
    found = (_infer_alike(group, path) for group in _by_class(values))
    return reduce(lambda left, right: _merge(left, right, path), found, NullType())


def _infer_alike(values: Sequence[Any], path: str) -> DataType:
    first = values[0]
    if atomic := _ATOMIC_TYPES.get(type(first)):
        return atomic
    if isinstance(first, list):
        return ArrayType(infer_column(elements_of(values), path))
    if isinstance(first, dict):
        items = elements_of(entries.values() for entries in values)
        return MapType(infer_column(elements_of(values), path), infer_column(items, path))
    if isinstance(first, array):
        return ArrayType(_element_of_array(first), False)
    from decimal import Decimal

    if type(first) is Decimal:
        return types.DecimalType(38, 18)
    if isinstance(first, tuple) or hasattr(first, "__dict__"):
        return _infer_struct(values, None, path)
    raise PySparkTypeError(
        f'The column "{path}" has {described(first)}, for which Spark has no type. '
        "Convert it to one of Python's own types, as with int(), float(), str() or list().",
        "CANNOT_INFER_TYPE_FOR_FIELD",
    )


def _element_of_array(numbers: "array[Any]") -> DataType:
    if numbers.typecode in "fd":
        return types.FloatType() if numbers.typecode == "f" else types.DoubleType()
    if numbers.typecode in "uw":
        return types.StringType()
    # C's long has 32 bits in WebAssembly, and 64 where Spark runs.
    size = 8 if numbers.typecode in "lL" else numbers.itemsize
    integer = _INTEGERS_BY_BYTES.get(size * 2 if numbers.typecode.isupper() else size)
    if integer is None:
        raise PySparkTypeError(f"Spark has no type for {shown(numbers)}. Use a list.", "UNSUPPORTED_DATA_TYPE")
    return integer()


def _infer_struct(records: Sequence[Any], names: Sequence[str] | None, path: str) -> StructType:
    """The records are of one class."""
    columns = _named_columns(records, names)
    return StructType([StructField(name, infer_column(values, _within(path, name))) for name, values in columns])


def _named_columns(records: Sequence[Any], names: Sequence[str] | None) -> Iterable[tuple[str, Sequence[Any]]]:
    first = records[0]
    if isinstance(first, Row) and hasattr(first, "__fields__"):
        if all(vars(record) == vars(first) for record in records):
            return zip(first.__fields__, zip_longest(*records), strict=False)
        return _columns_by_key([record.asDict() for record in records], list)
    if isinstance(first, (tuple, list)):
        given = getattr(first, "_fields", None) or names or []
        columns = list(zip_longest(*records))
        return zip([*given, *(f"_{i + 1}" for i in range(len(given), len(columns)))], columns, strict=False)
    if isinstance(first, dict):
        return _columns_by_key(records, sorted)
    if hasattr(first, "__dict__"):
        return _columns_by_key(list(map(vars, records)), sorted)
    raise PySparkTypeError(
        f"A row must be a tuple, a list, a Row, a dict or an object, but one is {described(first)}. "
        "For a single column, write each value as (value,), or give its type, as in 'int'.",
        "CANNOT_INFER_SCHEMA_FOR_TYPE",
    )


def _columns_by_key(records: Sequence[dict[str, Any]], ordered: Any) -> Iterable[tuple[str, Sequence[Any]]]:
    names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, records)) for name in ordered(keys))
    return ((name, [record.get(name) for record in records]) for name in names)


def _within(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _merge(left: DataType, right: DataType, path: str) -> DataType:
    match left, right:
        case NullType(), _:
            return right
        case _, NullType():
            return left
        case StructType(), StructType():
            return _merge_structs(left, right, path)
        case ArrayType(), ArrayType():
            return ArrayType(_merge(left.elementType, right.elementType, path))
        case MapType(), MapType():
            return MapType(_merge(left.keyType, right.keyType, path), _merge(left.valueType, right.valueType, path))
        case (types.AtomicType(), types.StringType()) | (types.StringType(), types.AtomicType()):
            return types.StringType()
    if type(left) is type(right):
        return left
    example = ", as by writing 1.0 for 1" if {left, right} == {types.LongType(), types.DoubleType()} else ""
    raise PySparkTypeError(
        f'The column "{path}" has values of both {left!r} and {right!r}. Convert them to one type{example}.',
        "CANNOT_MERGE_TYPE",
    )


def _merge_structs(left: StructType, right: StructType, path: str) -> StructType:
    others = {field.name: field.dataType for field in right}
    merged = [
        StructField(field.name, _merge(field.dataType, others.get(field.name, NullType()), _within(path, field.name)))
        for field in left
    ]
    return StructType(merged + [field for field in right if field.name not in left.names])
