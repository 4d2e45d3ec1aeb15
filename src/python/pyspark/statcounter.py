"""Running statistics of numbers, or element by element of NumPy arrays."""

import copy
import math
import sys
from collections.abc import Iterable
from typing import Any

_MUCH_LARGER = 10


def _extreme(choose: Any, name: str, a: Any, b: Any) -> Any:
    if getattr(a, "ndim", 0) or getattr(b, "ndim", 0):
        return getattr(sys.modules["numpy"], name)(a, b)
    return float(b if b != b else choose(a, b))


class StatCounter:
    """The count, mean, variance and extremes of some numbers, which `rdd.stats()` gives."""

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        self.n = 0
        self.mu: Any = 0.0
        self.m2: Any = 0.0
        self.maxValue: Any = -math.inf
        self.minValue: Any = math.inf
        for value in () if values is None else values:
            self.merge(value)

    def merge(self, value: Any) -> "StatCounter":
        """Adds one number, by Welford's update."""
        distance = value - self.mu
        self.n += 1
        self.mu = self.mu + distance / self.n
        self.m2 = self.m2 + distance * (value - self.mu)
        if type(value) not in (int, float) or not self.minValue <= value <= self.maxValue:
            self._widen(value, value)
        return self

    def mergeStats(self, other: "StatCounter") -> "StatCounter":
        """Adds the numbers of another, by Chan's formula."""
        if not isinstance(other, StatCounter):
            raise TypeError(f"mergeStats needs a StatCounter, but was given {type(other).__name__}.")
        if self.n == 0:
            vars(self).update(vars(other))
        elif other.n > 0:
            count, distance = self.n + other.n, other.mu - self.mu
            # Moving the larger side's mean a little loses fewer digits than weighing both.
            if other.n * _MUCH_LARGER < self.n:
                self.mu = self.mu + distance * other.n / count
            elif self.n * _MUCH_LARGER < other.n:
                self.mu = other.mu - distance * self.n / count
            else:
                self.mu = (self.mu * self.n + other.mu * other.n) / count
            self.m2 = self.m2 + (other.m2 + distance * distance * self.n * other.n / count)
            self.n = count
            self._widen(other.minValue, other.maxValue)
        return self

    def copy(self) -> "StatCounter":
        return copy.deepcopy(self)

    def count(self) -> int:
        return self.n

    def mean(self) -> Any:
        return self.mu

    def sum(self) -> Any:
        return self.n * self.mu

    def min(self) -> Any:
        return self.minValue

    def max(self) -> Any:
        return self.maxValue

    def variance(self) -> Any:
        """That of the population."""
        return self.m2 / self.n if self.n > 0 else math.nan

    def sampleVariance(self) -> Any:
        """Divides by one less than the count."""
        return self.m2 / (self.n - 1) if self.n > 1 else math.nan

    def stdev(self) -> Any:
        """That of the population."""
        return _root(self.variance())

    def sampleStdev(self) -> Any:
        """The root of `sampleVariance`."""
        return _root(self.sampleVariance())

    def asDict(self, sample: bool = False) -> dict[str, Any]:
        """As in Spark, the spread is that of a sample unless `sample` is true."""
        return {
            "count": self.count(),
            "mean": self.mean(),
            "sum": self.sum(),
            "min": self.min(),
            "max": self.max(),
            "stdev": self.stdev() if sample else self.sampleStdev(),
            "variance": self.variance() if sample else self.sampleVariance(),
        }

    def __repr__(self) -> str:
        return f"(count: {self.n}, mean: {self.mu}, stdev: {self.stdev()}, max: {self.max()}, min: {self.min()})"

    def _widen(self, least: Any, most: Any) -> None:
        self.minValue = _extreme(min, "minimum", self.minValue, least)
        self.maxValue = _extreme(max, "maximum", self.maxValue, most)


def _root(value: Any) -> Any:
    return value**0.5 if getattr(value, "ndim", 0) else math.sqrt(value)
