"""Brings together the values of each key after a shuffle. Keys come out in the order of their first values."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Pairs = Iterable[tuple[Any, Any]]


def merged(merge: Callable[[Any, Any], Any], pairs: Pairs) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for key, value in pairs:
        table[key] = merge(table[key], value) if key in table else value
    return table


def cogrouped(are_lists: list[bool], sides: list[Pairs]) -> Iterator[tuple[Any, list[list[Any]]]]:
    """Each key with a list of values for each side. A side that was shuffled has its values in lists already."""
    table: dict[Any, list[list[Any]]] = {}
    for position, pairs in enumerate(sides):
        add: Any = list.extend if are_lists[position] else list.append
        for pair in pairs:
            groups = table.get(pair[0])
            if groups is None:
                groups = table[pair[0]] = [[] for _ in sides]
            add(groups[position], pair[1])
    return iter(table.items())


def joined(keeps_left: bool, keeps_right: bool, groups: Pairs) -> Iterator[tuple[Any, tuple[Any, Any]]]:
    no_lefts, no_rights = [None] * keeps_right, [None] * keeps_left
    for key, (lefts, rights) in groups:
        for left in lefts or no_lefts:
            for right in rights or no_rights:
                yield key, (left, right)
