"""Draws from a partition. With a seed, the records are those that Spark draws."""

import math
import random
from collections.abc import Callable, Iterator
from typing import Any

_DISCARDED_DRAWS = 10
_MAX_MEAN_FOR_PRODUCTS = 20
"""With a larger mean, a product of uniform numbers gets too small to be exact."""


def _generator(seed: int, index: int) -> random.Random:
    generator = random.Random(seed ^ index)
    for _ in range(_DISCARDED_DRAWS):
        generator.randint(0, 1)
    return generator


def within(low: float, high: float, seed: int, index: int, records: Iterator[Any]) -> Iterator[Any]:
    """The records whose uniform number lies in a range."""
    draw = _generator(seed, index).random
    return (record for record in records if low <= draw() < high)


def by_share(
    share_of: Callable[[Any], float], repeats: bool, seed: int, index: int, records: Iterator[Any]
) -> Iterator[Any]:
    """Each record as often as its share, on average."""
    generator = _generator(seed, index)
    for record in records:
        share = share_of(record)
        for _ in range(_poisson(generator, share) if repeats else generator.random() < share):
            yield record


def _poisson(generator: random.Random, mean: float) -> int:
    """Counts the arrivals in one unit of time (Knuth, The Art of Computer Programming, 3.4.1)."""
    arrivals = 0
    if mean < _MAX_MEAN_FOR_PRODUCTS:
        product, limit = 1.0, math.exp(-mean)
        while (product := product * generator.random()) > limit:
            arrivals += 1
    else:
        elapsed = 0.0
        while (elapsed := elapsed + generator.expovariate(mean)) < 1:
            arrivals += 1
    return arrivals


def sufficient_share(wanted: int, total: int, repeats: bool) -> float:
    """A share that almost surely draws `wanted` records (Meng, Scalable Simple Random Sampling, 2013)."""
    share = wanted / total
    if repeats:
        return share + (9 if wanted < 12 else 5) * math.sqrt(share / total)
    margin = -math.log(0.00005) / total
    return min(1, share + margin + math.sqrt(margin * margin + 2 * margin * share))
