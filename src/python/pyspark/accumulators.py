"""Totals that tasks add to and the driver reads."""

import pickle
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from _kindling import bridge, task_state
from _kindling.handles import Handle
from pyspark.errors import PySparkRuntimeError

T = TypeVar("T")

_on_driver: "WeakValueDictionary[int, Accumulator[Any]]" = WeakValueDictionary()


class AccumulatorParam(Generic[T]):
    """Subclass this to accumulate something other than numbers."""

    def zero(self, value: T) -> T:
        """The total from which each task starts, given the accumulator's value."""
        raise NotImplementedError

    def addInPlace(self, value1: T, value2: T) -> T:
        """Adds a term or another total to `value1`, which it may change, and gives the sum."""
        raise NotImplementedError


class AddingAccumulatorParam(AccumulatorParam[Any]):
    """Adds with `+=`."""

    def __init__(self, zero_value: Any) -> None:
        self.zero_value = zero_value

    def zero(self, value: Any) -> Any:
        return self.zero_value

    def addInPlace(self, value1: Any, value2: Any) -> Any:
        value1 += value2
        return value1


class Accumulator(Generic[T]):
    """A total from `sc.accumulator`. A task that runs again after a fault is counted once."""

    def __init__(self, aid: int, value: T, accum_param: AccumulatorParam[T], inbox: Handle | None = None) -> None:
        self.aid = aid
        self.accum_param = accum_param
        self._value = value
        self._additions = 0
        self._inbox = inbox
        if inbox:
            _on_driver[aid] = self

    @property
    def value(self) -> T:
        """The total after the actions so far. Only the driver can read or set it."""
        if not self._inbox:
            raise PySparkRuntimeError(
                "A task can add to an accumulator, but only the driver can use its value.", "VALUE_NOT_ACCESSIBLE"
            )
        self._receive()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        # What tasks have added so far must not be added to the new value.
        _ = self.value
        self._value = value

    def add(self, term: T) -> None:
        """Adds to the total, in a task or on the driver."""
        if self._inbox:
            self._receive()
        self._value = self.accum_param.addInPlace(self._value, term)
        self._additions += 1

    def __iadd__(self, term: T) -> "Accumulator[T]":
        self.add(term)
        return self

    def __str__(self) -> str:
        self._receive()
        return str(self._value)

    def __repr__(self) -> str:
        return f"Accumulator<id={self.aid}, value={self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        self._receive()
        return _find, (self.aid, self.accum_param.zero(self._value), self.accum_param)

    def _receive(self) -> None:
        for total in bridge.call_on(self._inbox, "take") if self._inbox else ():
            self._value = self.accum_param.addInPlace(self._value, pickle.loads(total))


def _find(aid: int, zero: Any, accum_param: AccumulatorParam[Any]) -> Accumulator[Any]:
    """All the functions of a task add to one total."""
    known = task_state.current.accumulators if task_state.current else _on_driver
    return known.setdefault(aid, Accumulator(aid, zero, accum_param))
