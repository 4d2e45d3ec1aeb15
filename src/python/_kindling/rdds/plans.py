"""The driver's record of an RDD: steps that are not yet a plan, over plans that the kernel holds."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from _kindling import bridge, shipping
from _kindling.handles import Handle
from _kindling.rdds.packets import Decode
from _kindling.rdds.steps import Call, Program, Step, pack_plainly
from _kindling.sites import current_site

Pack = Callable[[int, Iterator[Any]], Iterator[bytes]]

_MAX_FUSED_STEPS = 64
"""A longer chain is cut, so that the engine can store its records before it overflows the stack."""

_MAX_GROWN_PARTITIONS = 64
"""In Spark a join has the partitions of both sides, so a loop of joins gets ever slower. Here they stop growing."""


class Packets(NamedTuple):
    plan: Handle
    decode: Decode


class Recipe(NamedTuple):
    inputs: tuple[Packets, ...]
    steps: tuple[Step, ...] = ()
    pairing: Literal["zip", "cartesian"] = "zip"

    def to_plan(self, call: Call, seed: int, pack: Pack = pack_plainly) -> Handle:
        """Pickles the steps, and so fixes the values of the variables that they use."""
        inputs, steps, pairing = self
        while True:
            fused, steps = steps[:_MAX_FUSED_STEPS], steps[_MAX_FUSED_STEPS:]
            program = Program([side.decode for side in inputs], fused, pack_plainly if steps else pack, call)
            calls = [step.call for step in fused] + ([] if steps else [call])
            function = shipping.ship(program, seed)
            plan = bridge.call("rdds.runPython", [side.plan for side in inputs], pairing, function, calls)
            if not steps:
                return plan
            inputs, pairing = (Packets(plan, pickle.loads),), "zip"


class Layout:
    """How many partitions an RDD has. Those of a file or a DataFrame are counted when they are first needed."""

    def __init__(self, count: int | Handle, parents: Sequence["Layout"] = ()) -> None:
        self._count = count
        self._limit = max(_MAX_GROWN_PARTITIONS, *(parent.for_shuffle for parent in parents)) if parents else None

    @property
    def count(self) -> int:
        if isinstance(self._count, Handle):
            self._count = int(bridge.call("rdds.countPartitions", self._count))
        return self._count

    @property
    def for_shuffle(self) -> int:
        return max(1, min(self.count, self._limit or self.count))

    def learn(self, count: int) -> None:
        self._count = count


def current_call() -> Call:
    """The method that the user called, which may be made of several others."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_back.f_globals.get("__name__", "").startswith(("pyspark.", "_kindling.values")):
        frame = frame.f_back
    name = frame.f_code.co_name
    return Call("union" if name == "__add__" else name, current_site())
