"""Finds the first place where an answer differs from the expected one, and says so in a sentence."""

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from decimal import Decimal
from numbers import Number
from typing import Any

from kindling._values import KernelObject, has_fields, without_libraries
from pyspark import RDD
from pyspark.sql import Column, DataFrame, GroupedData

NumbersMatch = Callable[[Any, Any], bool]

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 60


def explain_lazy(value: object) -> str | None:
    if isinstance(value, (RDD, DataFrame, GroupedData, Column, KernelObject)):
        return "Got a lazy result, not its data. Call an action on it, such as collect()."
    if isinstance(value, Iterator):
        return "Got an iterator, not its items. Wrap it in list()."
    return (
        "Got a function, not its result. Are the brackets missing?" if callable(value) and not is_list(value) else None
    )


def is_number(value: object) -> bool:
    """`True` is no number here, so that it does not pass for a count of 1."""
    return isinstance(value, Number) and not isinstance(value, bool)


def is_list(value: object) -> bool:
    """Lists, tuples and the like are one kind, since an exercise seldom cares which was used."""
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, bytearray, Mapping, Set))


def first_difference(actual: Any, expected: Any, numbers_match: NumbersMatch, path: str = "") -> str | None:
    actual, expected = without_libraries(actual), without_libraries(expected)

    def sentence(text: str) -> str:
        return f"At {path}: expected {text}." if path else f"Expected {text}."

    if lazy := explain_lazy(actual) or explain_lazy(expected):
        return f"At {path}: g{lazy[1:]}" if path else lazy
    if all(isinstance(side, Mapping) or has_fields(side) for side in (actual, expected)):
        got, wanted = _by_name(actual), _by_name(expected)
        if absent := [key for key in wanted if key not in got]:
            return sentence(f"{_short.repr(absent[0])} among its keys, but that is missing")
        if extra := [key for key in got if key not in wanted]:
            return sentence(f"no key {_short.repr(extra[0])}, but that is there")
        parts = [(key, got[key], wanted[key]) for key in wanted]
    elif isinstance(actual, Set) and isinstance(expected, Set):
        difference = _set_difference(actual, expected, numbers_match)
        return difference and sentence(difference)
    elif is_list(actual) and is_list(expected):
        got, wanted = list(actual), list(expected)
        if len(got) != len(wanted):
            return sentence(f"{len(wanted)} {'element' if len(wanted) == 1 else 'elements'}, but got {len(got)}")
        parts = zip(range(len(got)), got, wanted, strict=True)
    else:
        is_same = _scalars_match(actual, expected, numbers_match)
        return None if is_same else sentence(f"{_short.repr(expected)}, but got {_short.repr(actual)}")
    for key, part, wanted_part in parts:
        if difference := first_difference(part, wanted_part, numbers_match, f"{path}[{_short.repr(key)}]"):
            return difference
    return None


def _by_name(value: Any) -> Mapping[Any, Any]:
    return value if isinstance(value, Mapping) else value.asDict()


def _scalars_match(actual: Any, expected: Any, numbers_match: NumbersMatch) -> bool:
    if not (is_number(actual) and is_number(expected)):
        return isinstance(actual, bool) == isinstance(expected, bool) and actual == expected
    if actual == expected or (actual != actual and expected != expected):
        return True
    if Decimal in (type(actual), type(expected)):
        # Python neither subtracts one from a float, nor finds it equal to one such as 0.1.
        actual, expected = float(actual), float(expected)
    return actual == expected or (abs(expected) != math.inf and numbers_match(actual, expected))


def _set_difference(actual: Set[Any], expected: Set[Any], numbers_match: NumbersMatch) -> str | None:
    extra = [item for item in actual if item not in expected]
    for wanted in (item for item in expected if item not in actual):
        near = (i for i, item in enumerate(extra) if not first_difference(item, wanted, numbers_match))
        if (position := next(near, None)) is None:
            return f"a set with {_short.repr(wanted)}, but that is missing"
        del extra[position]
    return f"a set without {_short.repr(extra[0])}, but that is there" if extra else None
