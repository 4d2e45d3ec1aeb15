"""The values of one key."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class ResultIterable(Iterable[T]):
    """What `groupByKey` and `cogroup` give for a key. It has a length, and `list(values)` shows it."""

    def __init__(self, data: list[T]) -> None:
        self.data = data

    def __iter__(self) -> Iterator[T]:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return ResultIterable, (self.data,)
