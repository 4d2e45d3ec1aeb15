"""Transformations that bring together the pairs of each key. Keys are equal as in a dict."""

import copy
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from _kindling.rdds import grouping
from _kindling.rdds.hashing import pack_by_key, portable_hash
from _kindling.rdds.plans import Layout
from pyspark.core._rdd.base import Partitioner, check_partitions, check_rdd
from pyspark.core._rdd.statistics import Statistics
from pyspark.resultiterable import ResultIterable

if TYPE_CHECKING:
    from pyspark.core.rdd import RDD

T = TypeVar("T")
Hash = Callable[[Any], int]
Merge = Callable[[Any, Any], Any]

_KEY_AND_VALUE: Callable[[Any], Any] = operator.itemgetter(0, 1)
"""As in Spark, a join takes longer records too, such as rows, and passes over their other items."""


class Keyed(Statistics[T]):
    def partitionBy(self, numPartitions: int | None, partitionFunc: Hash = portable_hash) -> "RDD[T]":
        """Puts each pair in the partition `partitionFunc(key) % numPartitions`, so that later steps need no shuffle."""
        partitioner = self._partitioner(numPartitions, partitionFunc)
        if self.partitioner == partitioner:
            return cast("RDD[T]", self)
        count = partitioner.numPartitions
        rdd = self._shuffled(count, functools.partial(pack_by_key, count, partitionFunc))
        rdd.partitioner = partitioner
        return rdd

    def reduceByKey(
        self, func: Merge, numPartitions: int | None = None, partitionFunc: Hash = portable_hash
    ) -> "RDD[T]":
        """Combines each key's values with an associative function, within partitions and then across the shuffle."""
        return self._then("reduce", func, True).partitionBy(numPartitions, partitionFunc)._then("merge", func, True)

    def combineByKey(
        self,
        createCombiner: Callable[[Any], Any],
        mergeValue: Merge,
        mergeCombiners: Merge,
        numPartitions: int | None = None,
        partitionFunc: Hash = portable_hash,
    ) -> "RDD[Any]":
        """Makes a total of a key's first value in each partition, adds the others to it, and merges the totals."""
        combined = self._then("combine", (createCombiner, mergeValue), True)
        return combined.partitionBy(numPartitions, partitionFunc)._then("merge", mergeCombiners, True)

    def aggregateByKey(
        self,
        zeroValue: Any,
        seqFunc: Merge,
        combFunc: Merge,
        numPartitions: int | None = None,
        partitionFunc: Hash = portable_hash,
    ) -> "RDD[Any]":
        """Folds each key's values from a copy of the zero in each partition, and merges the results."""

        def start(value: Any) -> Any:
            return seqFunc(copy.deepcopy(zeroValue), value)

        return self.combineByKey(start, seqFunc, combFunc, numPartitions, partitionFunc)

    def foldByKey(
        self, zeroValue: Any, func: Merge, numPartitions: int | None = None, partitionFunc: Hash = portable_hash
    ) -> "RDD[T]":
        """As `reduceByKey`, from a copy of the zero for each key and partition."""
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def groupByKey(self, numPartitions: int | None = None, partitionFunc: Hash = portable_hash) -> "RDD[Any]":
        """Each key with all its values. Every value is shuffled, so prefer `reduceByKey` where it will do."""
        lists = self._then("group", None, True).partitionBy(numPartitions, partitionFunc)
        return lists._then("merge", _extended, True).mapValues(ResultIterable)

    def groupBy(
        self, f: Callable[[T], Any], numPartitions: int | None = None, partitionFunc: Hash = portable_hash
    ) -> "RDD[Any]":
        """Each result of the function, with the records that give it."""
        return self.keyBy(f).groupByKey(numPartitions, partitionFunc)

    def distinct(self, numPartitions: int | None = None) -> "RDD[T]":
        """The records without repeats."""
        return self._as_keys().reduceByKey(lambda first, _: first, numPartitions).keys()

    def cogroup(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        """Each key of either RDD, with a pair of its values in each."""
        return self._cogrouped([other], numPartitions).mapValues(_as_results)

    def groupWith(self, other: "RDD[Any]", *others: "RDD[Any]") -> "RDD[Any]":
        """As `cogroup`, for any number of RDDs."""
        return self._cogrouped([other, *others], None).mapValues(_as_results)

    def join(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        """`(key, (left, right))` for every two pairs with one key."""
        return self._joined(other, numPartitions, keeps_left=False, keeps_right=False)

    def leftOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        """As `join`, with None on the right where the other lacks the key."""
        return self._joined(other, numPartitions, keeps_left=True, keeps_right=False)

    def rightOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        """As `join`, with None on the left where this RDD lacks the key."""
        return self._joined(other, numPartitions, keeps_left=False, keeps_right=True)

    def fullOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        """As `join`, with None on whichever side lacks the key."""
        return self._joined(other, numPartitions, keeps_left=True, keeps_right=True)

    def subtractByKey(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[T]":
        """The pairs whose key is not in the other."""
        groups = self._cogrouped([other], numPartitions)
        return groups._then("flatMapValues", lambda sides: () if sides[1] else sides[0], True)

    def subtract(self, other: "RDD[T]", numPartitions: int | None = None) -> "RDD[T]":
        """The records that are not in the other, with their repeats."""
        return self._as_keys().subtractByKey(check_rdd(other)._as_keys(), numPartitions).keys()

    def intersection(self, other: "RDD[T]") -> "RDD[T]":
        """The records that are in both, once each."""
        groups = self._as_keys()._cogrouped([check_rdd(other)._as_keys()], None)
        return groups.filter(lambda group: all(group[1])).keys()

    def _as_keys(self) -> "RDD[Any]":
        return self.map(lambda record: (record, None))

    def _partitioner(self, count: int | None, place: Hash = portable_hash, layout: Layout | None = None) -> Partitioner:
        if count is None:
            count = self.ctx._fixed_parallelism() or (layout or self._layout).for_shuffle
        return Partitioner(check_partitions(count), place)

    def _cogrouped(self, others: Sequence["RDD[Any]"], count: int | None) -> "RDD[Any]":
        """Each key with a list of its values for each side. A side with the result's partitioner is not shuffled."""
        sides = [check_rdd(side) for side in (self, *others)]
        layout = self._layout
        if not self.partitioner or any(side.partitioner != self.partitioner for side in sides):
            layouts = [side._layout for side in sides]
            layout = Layout(sum(one.count for one in layouts), layouts)
        partitioner = self._partitioner(count, layout=layout)
        are_shuffled = [side.partitioner != partitioner for side in sides]
        inputs = [
            side.map(_KEY_AND_VALUE)._then("group", None).partitionBy(*partitioner) if is_shuffled else side
            for side, is_shuffled in zip(sides, are_shuffled, strict=True)
        ]
        rdd = self._paired(inputs, functools.partial(grouping.cogrouped, are_shuffled))
        rdd.partitioner = partitioner
        return rdd

    def _joined(self, other: "RDD[Any]", count: int | None, *, keeps_left: bool, keeps_right: bool) -> "RDD[Any]":
        pair_up: Callable[[Any], Iterator[Any]] = functools.partial(grouping.joined, keeps_left, keeps_right)
        return self._cogrouped([other], count).mapPartitions(pair_up, True)


def _extended(values: list[Any], more: list[Any]) -> list[Any]:
    values += more
    return values


def _as_results(sides: list[list[Any]]) -> tuple[ResultIterable[Any], ...]:
    return tuple(map(ResultIterable, sides))
