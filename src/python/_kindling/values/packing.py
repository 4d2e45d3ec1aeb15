"""From Python's values to the engine's columns."""

import json
from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import is_
from types import NoneType
from typing import Any

from _kindling.values.buffers import BufferWriter
from _kindling.values.coercion import Coercion
from _kindling.values.decimals import is_wide, split_parts, to_unscaled
from _kindling.values.python_types import classes_for, classes_in, columns_of, elements_of
from pyspark.errors import PySparkValueError
from pyspark.sql import types
from pyspark.sql.types import DataType


def pack_columns(
    rows: int, columns: Sequence[Sequence[Any]], data_types: Sequence[DataType], coercion: Coercion
) -> bytes:
    packer = _Packer(coercion)
    packer.add_numbers("i", [rows])
    for values, data_type in zip(columns, data_types, strict=True):
        packer.add_column(values, data_type)
    packer.add_bytes(json.dumps(coercion.notices).encode())
    return packer.finish()


class _Packer(BufferWriter):
    def __init__(self, coercion: Coercion) -> None:
        super().__init__()
        self._coercion = coercion

    def add_column(self, values: Sequence[Any], data_type: DataType, is_key: bool = False) -> None:
        classes = classes_in(values)
        accepted = (NoneType, *classes_for(data_type))
        foreign = {found for found in classes if not issubclass(found, accepted)}
        if isinstance(data_type, types.IntegralType):
            foreign |= classes & {bool}
        if foreign and not isinstance(data_type, types.StructType):
            convert = self._coercion.convert
            values = [convert(value, data_type) if type(value) in foreign else value for value in values]
            classes = classes_in(values)
        has_nulls = NoneType in classes
        if has_nulls and is_key:
            raise PySparkValueError(
                f"Each key of this map must be a {data_type.simpleString()}, and none may be None.", "NULL_MAP_KEY"
            )
        self.add_bytes(bytes(map(is_, values, repeat(None))) if has_nulls else b"")
        self._add_values(values, data_type, has_nulls)

    def _add_values(self, values: Sequence[Any], data_type: DataType, has_nulls: bool) -> None:
        def filled(default: object) -> Sequence[Any]:
            return [default if value is None else value for value in values] if has_nulls else values

        match data_type:
            case types.IntegralType():
                self.add_numbers("q", self._within_range(filled(0), data_type))
            case types.DoubleType() | types.FloatType():
                self.add_numbers("d" if isinstance(data_type, types.DoubleType) else "f", filled(0.0))
            case types.StringType():
                self._add_strings(filled(""))
            case types.BinaryType():
                self._add_runs(filled(b""))
            case types.BooleanType() | types.NullType():
                self.add_bytes(bytes(filled(False)))
            case types.DecimalType() if is_wide(data_type):
                for part in split_parts(to_unscaled(values, data_type)):
                    self.add_bytes(b"")
                    self.add_numbers("q", part)
            case types.DecimalType():
                self.add_numbers("q", to_unscaled(values, data_type))
            case types.ArrayType():
                lists = filled(())
                self._add_offsets(lists)
                self.add_column(elements_of(lists), data_type.elementType)
            case types.MapType():
                maps = list(map(self._coercion.arrange, filled({})))
                self._add_offsets(maps)
                self.add_bytes(b"")  # The entries, as structs, have no nulls.
                self.add_column(elements_of(maps), data_type.keyType, is_key=True)
                self.add_column(elements_of(entries.values() for entries in maps), data_type.valueType)
            case types.StructType():
                for column, field in zip(columns_of(values, data_type), data_type, strict=True):
                    self.add_column(column, field.dataType)
            case types.CalendarIntervalType():
                raise data_type._no_values()
            case _:
                self.add_numbers("q", [0 if value is None else data_type.toInternal(value) for value in values])

    def _within_range(self, integers: Sequence[int], data_type: types.IntegralType) -> Sequence[int]:
        limit = 1 << (data_type._bits - 1)
        if not integers or (-limit <= min(integers) and max(integers) < limit):
            return integers
        narrow = self._coercion.narrow
        return [integer if -limit <= integer < limit else narrow(integer, data_type) for integer in integers]

    def _add_offsets(self, runs: Sequence[Any]) -> None:
        self.add_numbers("i", accumulate(map(len, runs), initial=0))

    def _add_runs(self, runs: Sequence[bytes]) -> None:
        self._add_offsets(runs)
        self.add_bytes(b"".join(runs))

    def _add_strings(self, texts: Sequence[str]) -> None:
        whole = "".join(texts)
        if whole.isascii():
            self._add_offsets(texts)
            self.add_bytes(whole.encode("ascii"))
        else:
            self._add_runs([text.encode(errors="replace") for text in texts])
