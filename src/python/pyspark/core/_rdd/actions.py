"""Actions that bring records, or one value made of them, to the driver."""

import collections
import functools
import heapq
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from _kindling.rdds import grouping
from pyspark.core._rdd.narrow import Narrow, count_records

T = TypeVar("T")
U = TypeVar("U")

_TAKE_SCALE_UP = 4
"""One partition is read first, and then this many times as many as have been read, until there are enough records."""


class Actions(Narrow[T]):
    def collect(self) -> list[T]:
        """All the records, in order. A result that is too large for the notebook is refused."""
        return self._run()

    def collectAsMap(self) -> dict[Any, Any]:
        """The pairs as a dict. Of two with the same key, the later wins."""
        pairs: list[Any] = self._run()
        return dict(pairs)

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[T]:
        """The records, fetched one partition at a time."""
        for index in range(self.getNumPartitions()):
            yield from self._run([index])

    def count(self) -> int:
        """The number of records."""
        return sum(self._summaries(count_records))

    def take(self, num: int) -> list[T]:
        """The first `num` records. It reads only as many partitions, and as much of each, as it needs."""
        taken: list[T] = []
        read = 0
        while len(taken) < operator.index(num) and (read == 0 or read < self.getNumPartitions()):
            end = max(1, read * (1 + _TAKE_SCALE_UP))
            first = self._then("partition", functools.partial(_first_records, num - len(taken)))
            taken += first._run(list(range(read, end)))
            read = end
        return taken[:num]

    def first(self) -> T:
        """The first record."""
        for record in self.take(1):
            return record
        raise ValueError("RDD is empty, so it has no first record. Check with isEmpty().")

    def isEmpty(self) -> bool:
        """Whether there are no records."""
        return not self.take(1)

    def top(self, num: int, key: Callable[[T], Any] | None = None) -> list[T]:
        """The `num` largest records, or those with the largest key, largest first."""
        return self._best(_with_key(key, heapq.nlargest, num))

    def takeOrdered(self, num: int, key: Callable[[T], Any] | None = None) -> list[T]:
        """The `num` smallest records, or those with the smallest key, smallest first."""
        if num < 0:
            raise ValueError(f"takeOrdered needs a count of at least 0, but was given {num}.")
        return self._best(_with_key(key, heapq.nsmallest, num)) if num else []

    def reduce(self, f: Callable[[T, T], T]) -> T:
        """Combines all the records with an associative function."""
        return self._reduce(lambda records: _folded(f, next(records), records))

    def treeReduce(self, f: Callable[[T, T], T], depth: int = 2) -> T:
        """As `reduce`. The partitions' results are merged on the driver, whatever the depth."""
        _check_depth(depth)
        return self.reduce(f)

    def fold(self, zeroValue: T, op: Callable[[T, T], T]) -> T:
        """As `reduce`, from the zero in each partition and once more to merge them."""
        return self.aggregate(zeroValue, op, op)

    def aggregate(self, zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U]) -> U:
        """Folds each partition from a copy of the zero with `seqOp`, and then their results with `combOp`."""
        return _folded(combOp, zeroValue, self._summaries(functools.partial(_folded, seqOp, zeroValue)))

    def treeAggregate(self, zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U], depth: int = 2) -> U:
        """As `aggregate`, but the zero is not used again to merge the partitions' results."""
        _check_depth(depth)
        first, *others = self._summaries(functools.partial(_folded, seqOp, zeroValue)) or [zeroValue]
        return _folded(combOp, first, others)

    def max(self, key: Callable[[T], Any] | None = None) -> T:
        """The largest record, or the first with the largest key."""
        return self._reduce(_with_key(key, max))

    def min(self, key: Callable[[T], Any] | None = None) -> T:
        """The smallest record, or the first with the smallest key."""
        return self._reduce(_with_key(key, min))

    def sum(self) -> Any:
        """The sum of the records, or 0 if there are none."""
        return _folded(operator.add, 0, self._summaries(lambda records: sum(cast(Any, records))))

    def countByValue(self) -> dict[T, int]:
        """How often each record occurs, as a `defaultdict`."""
        counts = self.mapPartitions(lambda records: collections.Counter(records).items())._run()
        return collections.defaultdict(int, grouping.merged(operator.add, counts))

    def countByKey(self) -> dict[Any, int]:
        """How many pairs each key has, as a `defaultdict`."""
        return self.keys().countByValue()

    def reduceByKeyLocally(self, func: Callable[[Any, Any], Any]) -> dict[Any, Any]:
        """As `reduceByKey`, merged on the driver into a dict."""
        return grouping.merged(func, self._then("merge", func)._run())

    def lookup(self, key: Any) -> list[Any]:
        """The values of one key. With a partitioner it reads a single partition."""
        matches = self._then("filter", lambda pair: pair[0] == key).values()
        return matches._run([self.partitioner(key)] if self.partitioner else None)

    def foreach(self, f: Callable[[T], object]) -> None:
        """Runs a function on each record, on the executors. Use an accumulator to bring something back."""
        self.map(f)._summaries(count_records)

    def foreachPartition(self, f: Callable[[Iterator[T]], object]) -> None:
        """Runs a function on the records of each partition, on the executors."""

        def visit(records: Iterator[T]) -> None:
            # A generator does its work only as it is read.
            if isinstance(result := f(records), Iterable):
                count_records(result)

        self._summaries(visit)

    def _best(self, choose: Callable[[Any], list[T]]) -> list[T]:
        return choose(self.mapPartitions(choose)._run())

    def _reduce(self, reduce: Callable[[Any], T]) -> T:
        """`reduce` is given only iterators that are not empty."""

        def reduce_any(records: Iterator[T]) -> Iterator[T]:
            for first in records:
                yield reduce(itertools.chain([first], records))

        for result in reduce_any(iter(self.mapPartitions(reduce_any)._run())):
            return result
        raise ValueError("An empty RDD cannot be reduced. Check with isEmpty(), or use fold.")


def _with_key(key: object, choose: Callable[..., Any], *args: object) -> Callable[[Any], Any]:
    return functools.partial(choose, *args, key=key)


def _folded(add: Callable[[U, Any], U], total: U, items: Iterable[Any]) -> U:
    for item in items:
        total = add(total, item)
    return total


def _first_records(count: int, _index: int, records: Iterator[T]) -> Iterator[T]:
    return itertools.islice(records, min(count, 2**31 - 1))


def _check_depth(depth: int) -> None:
    if depth < 1:
        raise ValueError(f"The depth must be at least 1, but it is {depth}.")
