"""Turns the arguments of `Column`'s methods and of functions into what `calls/functions.ts` builds expressions from."""

from collections.abc import Iterable, Sequence, ValuesView
from typing import Any

from _kindling import bridge
from _kindling.handles import Handle
from pyspark.errors import PySparkTypeError


class ColumnBase:
    """The base of `Column`, by which the modules below that class know one."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle


def column_handle(column_or_name: object, parameter: str = "col") -> Handle:
    """A column, or the one that has this name."""
    given = named(column_or_name, parameter)
    return given if isinstance(given, Handle) else bridge.call("F.col", column_or_name)


def literal_handle(column_or_value: object) -> Handle:
    """A column, or a constant. Text is a constant."""
    given = operand(column_or_value)
    return given if isinstance(given, Handle) else bridge.call("functions.constant", given)


def named(column_or_name: object, parameter: str = "col") -> object:
    """As `column_handle`, for an argument of `call`, which saves a message to the kernel."""
    if isinstance(column_or_name, ColumnBase):
        return column_or_name._handle
    if isinstance(column_or_name, str):
        return {"name": column_or_name}
    if isinstance(column_or_name, (list, tuple, set)):
        advice = "Put * before it to pass its items one by one."
    else:
        advice = "Wrap a function in udf." if callable(column_or_name) else "Wrap a constant in lit."
    raise wrong_type(parameter, column_or_name, "a Column or the name of one", "NOT_COLUMN_OR_STR", advice)


def operand(column_or_value: Any) -> object:
    """As `literal_handle`, for an argument of `call`. The usual constants go in the call's own message."""
    if isinstance(column_or_value, ColumnBase):
        return column_or_value._handle
    kind = type(column_or_value)
    if column_or_value is None or kind is str or kind is bool or (kind is int and column_or_value.bit_length() < 64):
        return column_or_value
    if kind is float:
        return {"double": column_or_value}
    from _kindling import values

    return values.literal(column_or_value)


def only_column(column: object, parameter: str, advice: str = "") -> Handle:
    if isinstance(column, ColumnBase):
        return column._handle
    raise wrong_type(parameter, column, "a Column", "NOT_COLUMN", advice)


def call(name: str, *args: object, **traits: object) -> Handle:
    """Applies an operator or a function of the engine's table to results of `named` and `operand`."""
    return bridge.call("functions.call", name, args, traits)


def spread(items: Sequence[Any]) -> Iterable[Any]:
    """Arguments that were given one by one, or as a single collection."""
    return items[0] if len(items) == 1 and isinstance(items[0], (list, tuple, set, ValuesView)) else items


def wrong_type(parameter: str, value: object, expected: str, condition: str, advice: str = "") -> PySparkTypeError:
    kind = type(value).__name__
    return PySparkTypeError(
        f"The argument {parameter} must be {expected}, but it is of type {kind}. {advice}".rstrip(),
        errorClass=condition,
        messageParameters={"arg_name": parameter, "arg_type": kind},
    )
