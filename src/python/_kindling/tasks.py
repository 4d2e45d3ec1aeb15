"""The executor's side of running shipped functions. `engine/python/python-task.ts` calls these.

They raise nothing: an error is returned, as JSON. And none returns None, which is the sign of a crash.
"""

import contextlib
import gc
import importlib
import io
import json
import pickle
import random
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

from pyodide.ffi import to_js

import pyspark  # noqa: F401  # It imports `_kindling.missing`, which cannot be the first since it imports `pyspark`.
from _kindling import stopping, task_errors, task_state, task_surroundings
from _kindling.files.tasks import refuse_files
from _kindling.pickling import classes, dumps

_MAX_PRINTED_LINES = 1000
_RECURSION_LIMIT = sys.getrecursionlimit()

# Records are seldom garbage in cycles, and looking for it would take a large share of a task.
gc.set_threshold(200_000)
# A module of the user's may change within the resolution of its file's time.
sys.dont_write_bytecode = True
refuse_files()
gc.freeze()


class _Printout(io.TextIOBase):
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.lines = 0

    def write(self, text: str) -> int:
        if self.lines < _MAX_PRINTED_LINES:
            self.parts.append(text)
        self.lines += text.count("\n")
        return len(text)

    def take(self) -> list[int | str]:
        """How many lines are left out, and then the others."""
        text = "".join(self.parts).encode(errors="replace").decode()
        lines = text.removesuffix("\n").split("\n")[:_MAX_PRINTED_LINES] if text else []
        omitted = max(0, self.lines - len(lines))
        self.parts, self.lines = [], 0
        return [omitted, *lines]


_printout = sys.stdout = sys.stderr = _Printout()
_held: list[Any] = []
"""The task's functions and iterators, which JavaScript knows by their positions."""
_cleanup = contextlib.ExitStack()


def connect(wait: Callable[[float], int]) -> None:
    """`wait` blocks for so many milliseconds at most, and throws if the task is stopped."""
    stopping.install(wait)
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _reporting(function: Callable[..., Any]) -> Callable[..., Any]:
    def report(*args: Any) -> Any:
        try:
            return function(*args)
        except BaseException as error:
            return json.dumps(task_errors.describe(error))

    return report


def _hold(value: object) -> int:
    _held.append(value)
    return len(_held) - 1


@_reporting
def start(partition: int, seed: int, read: Callable[[str], Any]) -> bool:
    # A task that failed outside Python was never ended.
    if task_state.current:
        end()
    task_state.current = task_state.Task(partition, seed, lambda key: _bytes_of(read(key)))
    random.seed(seed << 32 | partition)
    return True


@_reporting
def load(key: str) -> int:
    task = task_state.current
    assert task
    files, archives, environment, properties, uses_numpy, data = pickle.loads(task.read(key) or b"")
    task.properties = properties | task.properties
    task_surroundings.provide_files(files, task.read, is_first=not _held)
    if files:
        _cleanup.enter_context(task_surroundings.own_modules(archives))
    if environment:
        _cleanup.enter_context(task_surroundings.own_environment(environment))
    if uses_numpy and not task.has_seeded_numpy:
        task.has_seeded_numpy = True
        with contextlib.suppress(ImportError):
            importlib.import_module("numpy.random").seed([task.seed, task.partition])
    return _hold(pickle.loads(data))


@_reporting
def call(function: int, data: Any) -> Any:
    return to_js(_held[function](data.to_bytes()))


@_reporting
def iterate(function: int, index: int, count: int, pull: Callable[[int], Any]) -> int:
    def read(side: int) -> Iterator[bytes]:
        while (data := pull(side)) is not None:
            yield data.to_bytes()

    return _hold(_held[function](index, [read(side) for side in range(count)]))


@_reporting
def advance(iterator: int) -> Any:
    return to_js(next(_held[iterator], False))


@_reporting
def updates() -> Any:
    assert task_state.current
    _held.clear()
    accumulators = task_state.current.accumulators.items()
    return to_js([[number, own._additions, dumps(own._value)] for number, own in accumulators if own._additions])


def end() -> Any:
    _held.clear()
    _cleanup.close()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    classes.forget_all()
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.Context())
    task_state.current = None
    # Functions and their variables form cycles, which may hold large values. What survives is not searched again.
    gc.collect()
    gc.freeze()
    sys.stdout = sys.stderr = _printout
    return to_js(_printout.take())


def _bytes_of(array: Any) -> bytes | None:
    return None if array is None else array.to_bytes()
