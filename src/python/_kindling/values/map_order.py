"""The order in which PySpark has a map's keys, which programs see when they print or explode one.

Between Python and Spark a map passes through Java's `HashMap`, which lists its keys by bucket, and within a bucket as
they were added. That is followed for keys that are text or whole numbers. Other maps keep their order.
"""

import functools
from collections.abc import Sequence
from typing import Any

_DEFAULT_BUCKETS = 16
_LOAD_FACTOR = 0.75
_WORD = 0xFFFFFFFF


@functools.lru_cache(maxsize=1 << 16)
def _hash(key: str | int, is_long: bool) -> int:
    if isinstance(key, str):
        code = 0
        for unit in memoryview(key.encode("utf-16-le", "replace")).cast("H"):
            code = (31 * code + unit) & _WORD
    else:
        code = (key ^ key >> 32 if is_long or not -(2**31) <= key < 2**31 else key) & _WORD
    return code ^ code >> 16


def _by_bucket(keys: Sequence[Any], least_buckets: int, is_long: bool = False) -> list[Any]:
    buckets = 1
    while buckets < least_buckets or len(keys) > buckets * _LOAD_FACTOR:
        buckets *= 2
    return sorted(keys, key=lambda key: _hash(key, is_long) & (buckets - 1))


def _is_followed(entries: dict[Any, Any]) -> bool:
    return len(entries) > 1 and set(map(type, entries)) <= {str, int}


def as_spark_receives(entries: dict[Any, Any]) -> dict[Any, Any]:
    """Java reads the entries last to first into one table, and copies that into another of just enough buckets."""
    if not _is_followed(entries):
        return entries
    return {key: entries[key] for key in _received_order(tuple(entries))}


def as_python_receives(entries: dict[Any, Any], has_long_keys: bool) -> dict[Any, Any]:
    if not _is_followed(entries):
        return entries
    return {key: entries[key] for key in _sent_order(tuple(entries), has_long_keys)}


# The maps of a column often have the same keys.
@functools.lru_cache(maxsize=8)
def _received_order(keys: tuple[Any, ...]) -> list[Any]:
    return _by_bucket(_by_bucket(keys[::-1], _DEFAULT_BUCKETS), int(len(keys) / _LOAD_FACTOR + 1))


@functools.lru_cache(maxsize=8)
def _sent_order(keys: tuple[Any, ...], has_long_keys: bool) -> list[Any]:
    return _by_bucket(keys, 1, has_long_keys)
