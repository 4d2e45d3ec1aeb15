"""From the engine's columns to Python's values."""

import functools
import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, count, pairwise
from typing import Any, NamedTuple

from _kindling.values.buffers import BufferReader
from _kindling.values.decimals import is_wide, join_parts, to_decimals
from _kindling.values.engine_types import type_from_engine
from _kindling.values.map_order import as_python_receives
from pyspark.sql import types
from pyspark.sql.types import DataType, Row, StructType
from pyspark.sql.types.row import rows_from_columns


@contextmanager
def _without_collector() -> Iterator[None]:
    """The collector would search the new rows again and again, though none of them can be garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Columns(NamedTuple):
    schema: StructType
    rows: int
    columns: Sequence[Any]


@functools.lru_cache(maxsize=16)
def _schema_of(text: bytes) -> StructType:
    return type_from_engine(json.loads(text))


def unpack_columns(packed: bytes) -> Columns:
    reader = BufferReader(packed)
    schema = _schema_of(reader.next().tobytes())
    rows = reader.next()[0]
    with _without_collector():
        return Columns(schema, rows, [_read_column(reader, field.dataType, rows) for field in schema])


def unpack_rows(packed: bytes) -> list[Row]:
    with _without_collector():
        schema, rows, columns = unpack_columns(packed)
        return rows_from_columns(schema.fieldNames(), columns, rows)


def _read_column(reader: BufferReader, data_type: DataType, rows: int) -> list[Any]:
    nulls = reader.next()
    values = _read_values(reader, data_type, rows)
    for row in compress(count(), nulls):
        values[row] = None
    return values


def _read_values(reader: BufferReader, data_type: DataType, rows: int) -> list[Any]:
    match data_type:
        case types.IntegralType():
            return _integers(reader)
        case types.DoubleType() | types.FloatType():
            numbers = reader.next()
            return numbers.tolist() if numbers.format in "fd" else list(map(float, numbers))
        case types.StringType() | types.BinaryType():
            return _read_strings(reader, isinstance(data_type, types.StringType))
        case types.BooleanType():
            return list(map(bool, reader.next()))
        case types.NullType():
            return [None] * len(reader.next())
        case types.DecimalType():
            high = _read_column(reader, types.LongType(), rows) if is_wide(data_type) else None
            low = _integers(reader) if high is None else _read_column(reader, types.LongType(), rows)
            return to_decimals(low if high is None else list(map(join_parts, high, low)), data_type)
        case types.ArrayType():
            offsets = reader.next()
            elements = _read_column(reader, data_type.elementType, offsets[-1])
            return [elements[start:end] for start, end in pairwise(offsets)]
        case types.MapType():
            offsets = reader.next()
            reader.next()  # The entries, as structs, have no nulls.
            keys = _read_column(reader, data_type.keyType, offsets[-1])
            items = _read_column(reader, data_type.valueType, offsets[-1])
            if not isinstance(data_type.keyType, types.AtomicType):
                keys = list(map(_hashable, keys))
            maps = (dict(zip(keys[start:end], items[start:end], strict=True)) for start, end in pairwise(offsets))
            has_long_keys = isinstance(data_type.keyType, types.LongType)
            return [as_python_receives(entries, has_long_keys) for entries in maps]
        case StructType():
            columns = [_read_column(reader, field.dataType, rows) for field in data_type]
            return rows_from_columns(data_type.fieldNames(), columns, rows)
        case _:
            return list(map(data_type.fromInternal, _integers(reader)))


def _integers(reader: BufferReader) -> list[int]:
    numbers = reader.next()
    return list(map(int, numbers)) if numbers.format in "fd" else numbers.tolist()


def _read_strings(reader: BufferReader, is_text: bool) -> list[Any]:
    codes, offsets, content = reader.next(), reader.next().tolist(), reader.next().tobytes()
    if is_text and not content.isascii():
        entries = [content[start:end].decode(errors="replace") for start, end in pairwise(offsets)]
    else:
        whole = content.decode("ascii") if is_text else content
        entries = [whole[start:end] for start, end in pairwise(offsets)]
    # A column of nothing but nulls may have no entry at all.
    return list(map(entries.__getitem__, codes)) if entries else [None] * len(codes)


def _hashable(key: Any) -> Any:
    """A list can be no key of a dict, so an array that is a map's key becomes a tuple."""
    if isinstance(key, Row):
        return Row(*key.__fields__)(*map(_hashable, key))
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
