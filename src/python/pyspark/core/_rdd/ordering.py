"""Samples, and sorts, whose ranges come from a sample."""

import bisect
import functools
import itertools
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from _kindling import bridge
from _kindling.rdds import sampling
from _kindling.rdds.hashing import portable_hash
from pyspark.core._rdd.keyed import Hash, Keyed

if TYPE_CHECKING:
    from pyspark.core.rdd import RDD

T = TypeVar("T")

_SAMPLES_PER_RANGE = 20
_MAX_SEED = 2**63 - 1


def _itself(key: Any) -> Any:
    return key


def _seed_or_next(seed: int | None) -> int:
    """The seeds that a cell is given repeat when it runs again."""
    return bridge.call("rdds.nextSeed") if seed is None else seed


class Ordering(Keyed[T]):
    def sample(self, withReplacement: bool, fraction: float, seed: int | None = None) -> "RDD[T]":
        """About this fraction of the records. With replacement, each is drawn `fraction` times on average."""
        if not fraction >= 0:
            raise ValueError(f"The fraction must be at least 0, but it is {fraction}.")
        if withReplacement:
            draw = functools.partial(sampling.by_share, lambda _: fraction, True, _seed_or_next(seed))
        else:
            draw = functools.partial(sampling.within, 0, fraction, _seed_or_next(seed))
        return self.mapPartitionsWithIndex(draw, True)

    def sampleByKey(self, withReplacement: bool, fractions: Mapping[Any, float], seed: int | None = None) -> "RDD[T]":
        """As `sample`, with a fraction for each key."""
        if not all(fraction >= 0 for fraction in fractions.values()):
            raise ValueError(f"Each fraction must be at least 0, but they are {fractions}.")
        seed = _seed_or_next(seed)
        draw = functools.partial(sampling.by_share, lambda pair: fractions[pair[0]], withReplacement, seed)
        return self.mapPartitionsWithIndex(draw, True)

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> "list[RDD[T]]":
        """Parts in proportion to the weights. They never overlap."""
        total = sum(weights)
        if not (total > 0 and all(weight >= 0 for weight in weights)):
            raise ValueError(f"The weights must be at least 0, and one above it, but they are {weights}.")
        seed = _seed_or_next(seed)
        bounds = itertools.pairwise(itertools.accumulate((weight / total for weight in weights), initial=0.0))
        return [self.mapPartitionsWithIndex(functools.partial(sampling.within, *span, seed), True) for span in bounds]

    def takeSample(self, withReplacement: bool, num: int, seed: int | None = None) -> list[T]:
        """This many random records in random order, or without replacement all of them if there are fewer."""
        if num < 0:
            raise ValueError(f"takeSample needs a count of at least 0, but was given {num}.")
        if num == 0 or (total := self.count()) == 0:
            return []
        seed = _seed_or_next(seed)
        generator = random.Random(seed)
        share = sampling.sufficient_share(num, total, withReplacement)
        while len(drawn := self.sample(withReplacement, share, seed)._run()) < num and (withReplacement or share < 1):
            seed = generator.randint(0, _MAX_SEED)
        generator.shuffle(drawn)
        return drawn[:num]

    def sortByKey(
        self, ascending: bool = True, numPartitions: int | None = None, keyfunc: Callable[[Any], Any] = _itself
    ) -> "RDD[T]":
        """The pairs in the order of their keys. It runs two jobs at once, to choose each partition's range."""
        count = self._partitioner(numPartitions).numPartitions
        if count == 1:
            return self.coalesce(1)._sorted_within(ascending, keyfunc)
        if (total := self.count()) == 0:
            return cast("RDD[T]", self)
        keys = sorted(map(keyfunc, self.sample(False, count * _SAMPLES_PER_RANGE / total, 1).keys()._run()))
        bounds = [keys[len(keys) * part // count] for part in range(1, count)] if keys else []

        def place(key: Any) -> int:
            part = bisect.bisect_left(bounds, keyfunc(key))
            return part if ascending else count - 1 - part

        return self.repartitionAndSortWithinPartitions(count, place, ascending, keyfunc)

    def sortBy(self, keyfunc: Callable[[T], Any], ascending: bool = True, numPartitions: int | None = None) -> "RDD[T]":
        """The records in the order of what the function gives. Those that tie keep their order."""
        return self.keyBy(keyfunc).sortByKey(ascending, numPartitions).values()

    def repartitionAndSortWithinPartitions(
        self,
        numPartitions: int | None = None,
        partitionFunc: Hash = portable_hash,
        ascending: bool = True,
        keyfunc: Callable[[Any], Any] = _itself,
    ) -> "RDD[T]":
        """As `partitionBy`, with each partition in the order of its keys."""
        return self.partitionBy(numPartitions, partitionFunc)._sorted_within(ascending, keyfunc)

    def _sorted_within(self, ascending: bool, keyfunc: Callable[[Any], Any]) -> "RDD[T]":
        key: Any = operator.itemgetter(0) if keyfunc is _itself else lambda pair: keyfunc(pair[0])
        return self.mapPartitions(functools.partial(sorted, key=key, reverse=not ascending), True)
