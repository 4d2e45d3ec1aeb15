"""The text of a value as IPython shows it: a container that is too long for a line has one item on each."""

import itertools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from typing import Any, NamedTuple

_WIDTH = 79
_MAX_ITEMS = 1000
_MAX_DEPTH = 50
_MAX_VALUES = 100_000

_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    dict: ("{", "}"),
    deque: ("deque([", "])"),
    Counter: ("Counter({", "})"),
    OrderedDict: ("OrderedDict({", "})"),
}


class _Group(NamedTuple):
    opening: str
    items: list[tuple[str, "_Group | str"]]
    """Each has its key, or nothing, before it."""
    closing: str
    width: int


def pretty(value: object) -> str:
    return _laid_out(_Builder().build(value), 0, 0, 0)


def _width_of(part: _Group | str) -> int:
    return len(part) if isinstance(part, str) else part.width


def _group(opening: str, items: list[tuple[str, _Group | str]], closing: str) -> _Group:
    inner = sum(len(key) + _width_of(item) + 2 for key, item in items) - 2
    return _Group(opening, items, closing, len(opening) + inner + len(closing))


class _Builder:
    def __init__(self) -> None:
        self._open: list[int] = []
        self._room = _MAX_VALUES

    def build(self, value: Any) -> _Group | str:
        kind = type(value)
        self._room -= 1
        if kind is type:
            return value.__qualname__ if value.__module__ == "builtins" else f"{value.__module__}.{value.__qualname__}"
        if kind is defaultdict:
            factory = self.build(value.default_factory)
            return _group("defaultdict(", [("", factory), ("", self._container(value, dict))], ")")
        return self._container(value, kind) if kind in _BRACKETS and value else repr(value)

    def _container(self, value: Any, kind: type) -> _Group | str:
        opening, closing = _BRACKETS[kind]
        if not value:
            return opening + closing
        if id(value) in self._open or len(self._open) > _MAX_DEPTH or self._room < 0:
            return f"{opening}...{closing}"
        self._open.append(id(value))
        items = [(key, self.build(item)) for key, item in itertools.islice(_entries_of(value), _MAX_ITEMS)]
        self._open.pop()
        if len(value) > _MAX_ITEMS:
            items.append(("", "..."))
        if kind is deque and value.maxlen is not None:
            closing = f"], maxlen={value.maxlen})"
        return _group(opening, items, ",)" if kind is tuple and len(value) == 1 else closing)


def _entries_of(value: Any) -> Iterable[tuple[str, object]]:
    if isinstance(value, dict):
        entries = _in_order(value.most_common, value.items()) if isinstance(value, Counter) else value.items()
        return ((f"{key!r}: ", item) for key, item in entries)
    is_sorted = isinstance(value, (set, frozenset)) and len(value) <= _MAX_ITEMS
    return (("", item) for item in (_in_order(lambda: sorted(value), value) if is_sorted else value))


def _in_order(sort: Any, unsorted: Any) -> Any:
    try:
        return sort()
    except TypeError:
        return unsorted


def _laid_out(part: _Group | str, indent: int, column: int, after: int) -> str:
    """`column` is where the part begins, and `after` the number of characters that follow it on its line."""
    if isinstance(part, str):
        return part.replace("\n", "\n" + " " * indent)
    inner = indent + len(part.opening)
    fits = column + part.width + after <= _WIDTH
    texts: list[str] = []
    for index, (key, item) in enumerate(part.items):
        following = len(part.closing) + after if index == len(part.items) - 1 else 1
        start = (column + len(part.opening) if index == 0 else inner) + len(key)
        texts.append(key + (_laid_out(item, inner, 0, 0) if fits else _laid_out(item, inner, start, following)))
    return part.opening + (", " if fits else ",\n" + " " * inner).join(texts) + part.closing
