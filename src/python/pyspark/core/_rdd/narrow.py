"""Transformations that do not look at keys."""

import functools
import itertools
import operator
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from _kindling import bridge
from _kindling.rdds import hashing
from _kindling.rdds.plans import Layout, current_call
from pyspark.core._rdd.base import Base, check_partitions, check_rdd

if TYPE_CHECKING:
    from pyspark.core.rdd import RDD

T = TypeVar("T")
U = TypeVar("U")


class Narrow(Base[T]):
    def map(self, f: Callable[[T], U], preservesPartitioning: bool = False) -> "RDD[U]":
        """What the function gives for each record."""
        return self._then("map", f, preservesPartitioning)

    def flatMap(self, f: Callable[[T], Iterable[U]], preservesPartitioning: bool = False) -> "RDD[U]":
        """The elements of what the function gives for each record."""
        return self._then("flatMap", f, preservesPartitioning)

    def filter(self, f: Callable[[T], object]) -> "RDD[T]":
        """The records that pass the test."""
        return self._then("filter", f, True)

    def mapPartitions(self, f: Callable[[Iterator[T]], Iterable[U]], preservesPartitioning: bool = False) -> "RDD[U]":
        """The function gets each partition's records as an iterator, and gives an iterable."""
        return self._then("partition", (lambda _, records: f(records)) if callable(f) else f, preservesPartitioning)

    def mapPartitionsWithIndex(
        self, f: Callable[[int, Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        """As `mapPartitions`, and the function is first given the partition's number."""
        return self._then("partition", f, preservesPartitioning)

    def mapPartitionsWithSplit(
        self, f: Callable[[int, Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        """The old name of `mapPartitionsWithIndex`."""
        warnings.warn("mapPartitionsWithSplit is now mapPartitionsWithIndex.", FutureWarning, stacklevel=2)
        return self.mapPartitionsWithIndex(f, preservesPartitioning)

    def glom(self) -> "RDD[list[T]]":
        """Each partition as one list."""
        return self.mapPartitions(lambda records: [list(records)])

    def keyBy(self, f: Callable[[T], U]) -> "RDD[tuple[U, T]]":
        """Makes each record the pair `(f(record), record)`."""
        return self.map(lambda record: (f(record), record))

    def keys(self) -> "RDD[Any]":
        """The key of each pair."""
        return self._then("map", operator.itemgetter(0))

    def values(self) -> "RDD[Any]":
        """The value of each pair."""
        return self._then("map", operator.itemgetter(1))

    def mapValues(self, f: Callable[[Any], U]) -> "RDD[tuple[Any, U]]":
        """Maps the value of each pair. Unlike `map`, this keeps the partitioner."""
        return self._then("mapValues", f, True)

    def flatMapValues(self, f: Callable[[Any], Iterable[U]]) -> "RDD[tuple[Any, U]]":
        """A pair for each value that the function gives, under the same key."""
        return self._then("flatMapValues", f, True)

    def union(self, other: "RDD[U]") -> "RDD[T | U]":
        """The records of both, with repeats."""
        return self._union([self, other])

    def __add__(self, other: "RDD[U]") -> "RDD[T | U]":
        return self.union(other)

    def cartesian(self, other: "RDD[U]") -> "RDD[tuple[T, U]]":
        """Every pair of a record of this RDD and one of the other."""
        layouts = [self._layout, check_rdd(other)._layout]
        layout = Layout(layouts[0].count * layouts[1].count, layouts)
        return self._paired([self, other], lambda sides: itertools.product(*sides), "cartesian", layout)

    def zip(self, other: "RDD[U]") -> "RDD[tuple[T, U]]":
        """Pairs records by position. Both must have as many partitions, of the same lengths."""
        counts = self.getNumPartitions(), check_rdd(other).getNumPartitions()
        if counts[0] != counts[1]:
            raise ValueError(f"zip needs RDDs with as many partitions, but they have {counts[0]} and {counts[1]}.")
        return self._paired([self, other], _zip_evenly)

    def zipWithIndex(self) -> "RDD[tuple[T, int]]":
        """Pairs each record with its position, from 0. It runs a job that counts each partition's records."""
        counts = self._summaries(count_records) if self.getNumPartitions() > 1 else []
        starts = [0, *itertools.accumulate(counts)]
        return self.mapPartitionsWithIndex(lambda index, records: _numbered(records, starts[index], 1))

    def zipWithUniqueId(self) -> "RDD[tuple[T, int]]":
        """Pairs each record with a unique number. The numbers have gaps, but need no job."""
        count = self.getNumPartitions()
        return self.mapPartitionsWithIndex(lambda index, records: _numbered(records, index, count))

    def repartition(self, numPartitions: int) -> "RDD[T]":
        """Spreads the records over this many partitions, with a shuffle."""
        count = check_partitions(numPartitions)
        return self._shuffled(count, functools.partial(hashing.pack_in_turn, count))

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> "RDD[T]":
        """Joins neighbouring partitions, without a shuffle unless one is asked for."""
        if shuffle:
            return self.repartition(numPartitions)
        count = min(check_partitions(numPartitions), self.getNumPartitions())
        plan, decode = self._packets
        joined = bridge.call("rdds.coalesce", current_call().method, plan, numPartitions)
        return self._of_packets(self.ctx, joined, decode, "CoalescedRDD", Layout(count), [self])

    def _union(self, given: Sequence[Any]) -> "RDD[Any]":
        sides = [check_rdd(side) for side in given]
        if len(sides) > 1 and self.partitioner and all(side.partitioner == self.partitioner for side in sides):
            rdd = self._paired(sides, itertools.chain.from_iterable)
            rdd.partitioner = self.partitioner
            return rdd
        is_uniform = len({side._packets.decode for side in sides}) == 1
        parts = [(side if is_uniform else _as_pickles(side))._packets for side in sides]
        plan = bridge.call("rdds.union", current_call().method, [part.plan for part in parts])
        layouts = [side._layout for side in sides]
        layout = Layout(sum(one.count for one in layouts), layouts)
        return self._of_packets(self.ctx, plan, parts[0].decode, "UnionRDD", layout, sides)


def count_records(records: Iterable[Any]) -> int:
    count = 0
    for _ in records:
        count += 1  # noqa: SIM113
    return count


def _as_pickles(rdd: "RDD[Any]") -> "RDD[Any]":
    return rdd if rdd._packets.decode is pickle.loads else rdd.mapPartitions(iter)


def _numbered(records: Iterator[T], start: int, step: int) -> Iterator[tuple[T, int]]:
    return zip(records, itertools.count(start, step), strict=False)


def _zip_evenly(sides: list[Iterator[Any]]) -> Iterator[tuple[Any, Any]]:
    absent = object()
    for left, right in itertools.zip_longest(*sides, fillvalue=absent):
        if left is absent or right is absent:
            raise ValueError("zip needs partitions of equal length. Join on zipWithIndex instead.")
        yield left, right
