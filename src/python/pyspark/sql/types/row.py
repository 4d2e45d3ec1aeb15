"""Rows of DataFrames."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from pyspark.errors import (
    PySparkAttributeError,
    PySparkKeyError,
    PySparkRuntimeError,
    PySparkTypeError,
    PySparkValueError,
)

_FIELDS = "__fields__"


class Row(tuple[Any, ...]):
    """A tuple whose values have names: `Row(name="Ada", age=36)`. `Row("name", "age")` makes such rows when called."""

    def __new__(cls, *args: Any, **kwargs: Any) -> "Row":
        if not kwargs:
            return tuple.__new__(cls, args)
        if args:
            raise PySparkValueError("Give a Row's values all by name, or all by position.", "CANNOT_SET_TOGETHER")
        row = tuple.__new__(cls, kwargs.values())
        _set_attributes(row, {_FIELDS: list(kwargs)})
        return row

    def __call__(self, *args: Any) -> "Row":
        if len(args) > len(self):
            raise PySparkValueError(f"{self!r} takes {len(self)} values, but was given {len(args)}.", "TOO_MANY_VALUES")
        return named_row(self, args)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, (int, slice)):
            return _value_at(self, item)
        names = self.__fields__
        try:
            return _value_at(self, names.index(item))
        except ValueError:
            raise PySparkValueError(_no_field(item, names)) from None
        except IndexError:
            raise PySparkKeyError(f"This row was given no value for {item!r}.", "KEY_NOT_EXISTS") from None

    def __getattr__(self, item: str) -> Any:
        names = self.__dict__.get(_FIELDS, ())
        try:
            return _value_at(self, names.index(item))
        except (ValueError, IndexError):
            raise PySparkAttributeError(_no_field(item, names[: len(self)]), "ATTRIBUTE_NOT_SUPPORTED") from None

    def __setattr__(self, key: str, value: Any) -> None:
        if key != _FIELDS:
            raise PySparkRuntimeError("A Row cannot be changed. Make another from row.asDict().", "READ_ONLY")
        # Rows that were made together share their attributes, so those are replaced and never changed.
        _set_attributes(self, {_FIELDS: value})

    def __contains__(self, item: object) -> bool:
        names = self.__dict__.get(_FIELDS)
        return tuple.__contains__(self, item) if names is None else item in names

    def __reduce__(self) -> tuple[Any, ...]:
        names = self.__dict__.get(_FIELDS)
        return (type(self), tuple(self)) if names is None else (named_row, (names, tuple(self)))

    def __repr__(self) -> str:
        names = self.__dict__.get(_FIELDS)
        if names is None:
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(names, self, strict=False))})"

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        """The values by name. With `recursive`, the rows inside this one become dicts too."""
        names = self.__dict__.get(_FIELDS)
        if names is None:
            raise PySparkTypeError(f"{self!r} has no names for its values, so it is no dict.", "CANNOT_CONVERT_TYPE")
        return dict(zip(names, map(_with_dicts, self) if recursive else self, strict=False))


_value_at = tuple.__getitem__
_set_attributes = vars(Row)["__dict__"].__set__


def _no_field(name: object, names: Sequence[object]) -> str:
    known = f"Its fields are {', '.join(map(str, names))}." if names else "Its values have no names."
    return f"This row has no field {name!r}. {known}"


def _with_dicts(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, dict):
        return {key: _with_dicts(item) for key, item in value.items()}
    return [_with_dicts(element) for element in value] if isinstance(value, list) else value


def named_row(names: Sequence[str], values: Iterable[Any]) -> Row:
    row = tuple.__new__(Row, values)
    _set_attributes(row, {_FIELDS: names})
    return row


def rows_from_columns(names: list[str], columns: Sequence[Sequence[Any]], count: int) -> list[Row]:
    """No Python code runs for each row, and the rows share one dict of attributes."""
    records = zip(*columns, strict=True) if columns else repeat((), count)
    rows = list(map(tuple.__new__, repeat(Row), records))
    deque(map(_set_attributes, rows, repeat({_FIELDS: names})), maxlen=0)
    return rows
