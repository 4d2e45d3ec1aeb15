"""Actions on numbers."""

import bisect
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pyspark.core._rdd.actions import Actions
from pyspark.statcounter import StatCounter

T = TypeVar("T")

_MIN_RELATIVE_DEVIATION = 0.000017
_EVEN_TOLERANCE = 1e-10


class BoundedFloat(float):
    """An estimate with its bounds. Here the job always finishes, so both are the exact value."""

    confidence: float
    low: float
    high: float

    def __new__(cls, mean: float, confidence: float, low: float, high: float) -> "BoundedFloat":
        number = super().__new__(cls, mean)
        number.confidence, number.low, number.high = confidence, low, high
        return number


class Statistics(Actions[T]):
    def stats(self) -> StatCounter:
        """The count, mean, spread and extremes of the numbers, in one pass."""
        return functools.reduce(StatCounter.mergeStats, self._summaries(StatCounter), StatCounter())

    def mean(self) -> Any:
        """The mean of the numbers."""
        return self.stats().mean()

    def variance(self) -> Any:
        """The variance of the population."""
        return self.stats().variance()

    def stdev(self) -> Any:
        """The standard deviation of the population."""
        return self.stats().stdev()

    def sampleVariance(self) -> Any:
        """The variance of a sample, which divides by one less than the count."""
        return self.stats().sampleVariance()

    def sampleStdev(self) -> Any:
        """The standard deviation of a sample."""
        return self.stats().sampleStdev()

    def histogram(self, buckets: int | Sequence[Any]) -> tuple[Sequence[Any], list[int]]:
        """The edges and counts of buckets, given their number or edges. Only the last includes its upper edge."""
        present = self.filter(_is_present)
        if isinstance(buckets, int):
            edges, width = _even_edges(present, buckets)
        elif isinstance(buckets, (list, tuple)):
            edges, width = buckets, _checked_width(buckets)
        else:
            raise TypeError(f"histogram needs a number, a list or a tuple, but was given {type(buckets).__name__}.")
        counts = present._summaries(functools.partial(_count_between, edges, width))
        return edges, [sum(partition[bucket] for partition in counts) for bucket in range(len(edges) - 1)]

    def countApprox(self, timeout: int, confidence: float = 0.95) -> int:
        """The exact count, however long it takes."""
        return self.count()

    def sumApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        """The exact sum, however long it takes."""
        return _exactly(self.sum())

    def meanApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        """The exact mean, however long it takes."""
        return _exactly(self.mean())

    def countApproxDistinct(self, relativeSD: float = 0.05) -> int:
        """The exact number of different records."""
        if relativeSD < _MIN_RELATIVE_DEVIATION:
            raise ValueError(f"relativeSD must be at least {_MIN_RELATIVE_DEVIATION:f}, but it is {relativeSD}.")
        return self.mapPartitions(iter).distinct().count()


def _exactly(value: float) -> BoundedFloat:
    return BoundedFloat(value, 1.0, float(value), float(value))


def _is_present(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _extremes(values: Iterator[Any]) -> Iterator[Any]:
    for least in values:
        most = least
        for value in values:
            least, most = min(least, value), max(most, value)
        yield from (least, most)


def _even_edges(values: Actions[Any], buckets: int) -> tuple[list[Any], Any]:
    if buckets < 1:
        raise ValueError(f"histogram needs at least 1 bucket, but was given {buckets}.")
    extremes = values.mapPartitions(_extremes)._run()
    if not extremes:
        raise ValueError("histogram cannot choose buckets for an empty RDD. Give it their edges.")
    least, most = min(extremes), max(extremes)
    if least == most or buckets == 1:
        return [least, most], None
    if isinstance(least, str):
        raise TypeError("histogram can choose buckets only for numbers. Give it their edges.")
    width = (most - least) / buckets
    if math.isinf(width):
        raise ValueError("histogram cannot choose buckets for infinite numbers. Give it their edges.")
    width = int(width) if int(width) * buckets == most - least else width
    return [*(least + width * bucket for bucket in range(buckets)), most], width


def _checked_width(edges: Sequence[Any]) -> Any:
    """None unless the buckets are equally wide."""
    if len(edges) < 2 or not all(map(_is_present, edges)) or any(a >= b for a, b in itertools.pairwise(edges)):
        raise ValueError(f"histogram needs at least two edges, in rising order, but was given {edges!r}.")
    if not all(isinstance(edge, (int, float)) for edge in edges):
        return None
    widths = [b - a for a, b in itertools.pairwise(edges)]
    return (edges[-1] - edges[0]) / len(widths) if max(widths) - min(widths) < _EVEN_TOLERANCE else None


def _count_between(edges: Sequence[Any], width: Any, values: Iterator[Any]) -> list[int]:
    # Even buckets are found by dividing, as in Spark, which decides the side of a value that rounding puts on an edge.
    least, most, last = edges[0], edges[-1], len(edges) - 2
    counts = [0] * (last + 1)
    for value in values:
        if least <= value <= most:
            counts[min(last, int((value - least) / width) if width else bisect.bisect_right(edges, value) - 1)] += 1
    return counts
