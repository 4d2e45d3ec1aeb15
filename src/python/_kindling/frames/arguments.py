"""Checks the arguments of `DataFrame`'s methods."""

import operator
from collections.abc import Iterable
from typing import Any, Final, TypeVar

from _kindling.columns import ColumnBase, wrong_type
from _kindling.handles import Handle

_T = TypeVar("_T")


class _NoValue:
    def __repr__(self) -> str:
        return "<no value>"


NO_VALUE: Final[Any] = _NoValue()
"""The default of a parameter for which `None` has a meaning."""


def text(parameter: str, value: object) -> str:
    if isinstance(value, str):
        return value
    raise wrong_type(parameter, value, "text", "NOT_STR")


def whole_number(parameter: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise wrong_type(parameter, value, "a whole number", "NOT_INT")
    return operator.index(value)


def listed(parameter: str, value: "Iterable[_T] | _T") -> list[_T]:
    if isinstance(value, (list, tuple)):
        return list(value)
    raise wrong_type(parameter, value, "a list or a tuple", "NOT_LIST_OR_TUPLE")


def unpacked(items: tuple[Any, ...]) -> list[Any]:
    """Arguments that were given one by one, or as a single list."""
    return items[0] if len(items) == 1 and isinstance(items[0], list) else list(items)


def column_or_name(value: object, parameter: str = "col") -> Handle | str:
    if isinstance(value, ColumnBase):
        return value._handle
    if isinstance(value, str):
        return value
    advice = (
        "Put * before it to pass its items one by one." if isinstance(value, Iterable) else "Wrap a constant in lit."
    )
    raise wrong_type(parameter, value, "a Column or the name of one", "NOT_COLUMN_OR_STR", advice)


def unquoted(name: str) -> str:
    """The name of a column, without the backticks that may be around it."""
    return name[1:-1].replace("``", "`") if len(name) > 2 and name[0] == name[-1] == "`" else name


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def names_in(parameter: str, subset: object) -> list[str] | None:
    """One name or several."""
    if subset is None:
        return None
    return [
        unquoted(text(parameter, name)) for name in ([subset] if isinstance(subset, str) else listed(parameter, subset))
    ]
