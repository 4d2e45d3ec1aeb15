"""The values that Python's cells and TypeScript's give each other. `kernel/shared-values.ts` is the other end."""

import datetime
from collections.abc import Iterable
from typing import Any

from _kindling import bridge

_MAX_VALUES = 1_000_000
_MAX_DEPTH = 100


class _Unshared(Exception):
    """Its message completes "It is or holds"."""


def borrow(names: Iterable[str]) -> dict[str, object]:
    """The values of variables that TypeScript and SQL cells define, as far as Python can use them."""
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.column import Column

    borrowed: dict[str, object] = {}
    for name in names:
        match bridge.call("cell.borrow", name):
            case ["frame", handle]:
                borrowed[name] = DataFrame(handle, SparkSession.builder.getOrCreate())
            case ["column", handle]:
                borrowed[name] = Column(handle)
            case ["data", value]:
                borrowed[name] = value
    return borrowed


def lend(value: object) -> list[object]:
    """Whether TypeScript can use the value, and then the value, or else what stands in the way."""
    from pyspark.sql import DataFrame
    from pyspark.sql.column import Column
    from pyspark.sql.types import Row

    room = _MAX_VALUES

    def copied(item: Any, depth: int) -> object:
        nonlocal room
        room -= 1
        if room < 0 or depth > _MAX_DEPTH:
            raise _Unshared(f"over {_MAX_VALUES:,} values, or over {_MAX_DEPTH} levels of them")
        if item is None or isinstance(item, (bool, int, float, str, bytes, datetime.datetime)):
            return item
        if isinstance(item, datetime.date):
            return datetime.datetime(item.year, item.month, item.day, tzinfo=datetime.UTC)
        if isinstance(item, Row) and hasattr(item, "__fields__"):
            item = item.asDict()
        if isinstance(item, (list, tuple)):
            return [copied(each, depth + 1) for each in item]
        if isinstance(item, dict) and all(isinstance(key, (str, int, float)) for key in item):
            return {key: copied(each, depth + 1) for key, each in item.items()}
        raise _Unshared("a dict with keys that are not text or numbers" if isinstance(item, dict) else _a(item))

    try:
        return [True, value._handle if isinstance(value, (DataFrame, Column)) else copied(value, 0)]
    except _Unshared as error:
        return [False, str(error)]


def _a(value: object) -> str:
    return f"a value of the type {type(value).__name__}"
