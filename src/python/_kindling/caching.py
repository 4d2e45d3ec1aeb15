"""`functools.lru_cache` for the user's functions, in Python.

Each call through the built-in one takes native stack, and a browser's has room for under 200. A memoised recursion
would crash the interpreter, while calls from Python to Python take none.
"""

import functools
from collections import OrderedDict
from collections.abc import Callable
from types import FunctionType
from typing import Any

from _kindling.sites import is_users_file

_built_in = functools.lru_cache
_CacheInfo = type(_built_in(len).cache_info())
_MISSING = object()


def install() -> None:
    """`functools.cache` calls it too."""
    functools.lru_cache = _lru_cache


def is_cached(function: FunctionType) -> bool:
    return function.__globals__ is globals() and "cache_parameters" in vars(function)


@functools.wraps(_built_in)
def _lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return _lru_cache(typed=typed)(maxsize)
    decorate_natively = _built_in(maxsize, typed)

    def decorate(function: Any) -> Any:
        native = decorate_natively(function)
        if isinstance(function, FunctionType) and is_users_file(function.__code__.co_filename):
            return _cached(function, native.cache_parameters()["maxsize"], typed)
        return native

    return decorate


def _cached(function: Callable[..., Any], maxsize: int | None, typed: bool) -> Callable[..., Any]:
    results: OrderedDict[object, object] = OrderedDict()
    hits = misses = 0

    @functools.wraps(function)
    def cached(*args: object, **kwargs: object) -> object:
        nonlocal hits, misses
        if maxsize == 0:
            misses += 1
            return function(*args, **kwargs)
        key = functools._make_key(args, kwargs, typed)
        result = results.get(key, _MISSING)
        if result is not _MISSING:
            hits += 1
            results.move_to_end(key)
            return result
        misses += 1
        result = results[key] = function(*args, **kwargs)
        if maxsize is not None and len(results) > maxsize:
            results.popitem(last=False)
        return result

    def cache_clear() -> None:
        nonlocal hits, misses
        hits = misses = 0
        results.clear()

    vars(cached).update(
        cache_info=lambda: _CacheInfo(hits, misses, maxsize, len(results)),
        cache_clear=cache_clear,
        cache_parameters=lambda: {"maxsize": maxsize, "typed": typed},
    )
    return cached
