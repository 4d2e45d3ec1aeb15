"""What the code of `notebook/python/magics.ts` calls, as `__magics__`."""

import contextlib
import inspect
import io
import itertools
import sys
import time
from collections.abc import Iterator

from _kindling import display

_DEFAULT_RUNS = 7
_LEAST_RUN_SECONDS = 0.2
_UNITS = (("s", 1.0), ("ms", 1e-3), ("μs", 1e-6), ("ns", 1e-9))


_last_result_id = 0


def show_result(value: object) -> None:
    global _last_result_id
    if value is None:
        return
    values = vars(sys.modules["__main__"])
    # gettext's function has this name too.
    if not callable(values.get("_")) or id(values["_"]) == _last_result_id:
        values["_"], _last_result_id = value, id(value)
    display.show_value(value)


def _duration(seconds: float) -> str:
    if seconds >= 60:
        return f"{int(seconds // 60)}min {seconds % 60:.0f}s"
    unit, size = next((each for each in _UNITS if seconds >= each[1] * 0.9995), _UNITS[-1])
    return f"{seconds / size:.3g} {unit}"


@contextlib.contextmanager
def timer() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"Wall time: {_duration(time.perf_counter() - start)}")


def timeit(n: int = 0, r: int = _DEFAULT_RUNS) -> Iterator[None]:
    """Drives a loop over the statement: `r` runs of `n` rounds, or of as many as take a fifth of a second."""
    runs: list[float] = []
    rounds = n or 1
    while len(runs) < max(r, 1):
        start = time.perf_counter()
        yield from itertools.repeat(None, rounds)
        seconds = time.perf_counter() - start
        if n or runs or seconds >= _LEAST_RUN_SECONDS:
            runs.append(seconds / rounds)
        else:
            rounds *= 10
    mean = sum(runs) / len(runs)
    deviation = (sum((run - mean) ** 2 for run in runs) / len(runs)) ** 0.5
    counts = f"{len(runs)} run{'s' * (len(runs) > 1)}, {rounds:,} loop{'s' * (rounds > 1)} each"
    print(f"{_duration(mean)} ± {_duration(deviation)} per loop (mean ± std. dev. of {counts})")


class Captured:
    """What a `%%capture` cell printed and showed."""

    def __init__(self) -> None:
        self._stdout, self._stderr = io.StringIO(), io.StringIO()
        self.outputs: list[object] = []

    @property
    def stdout(self) -> str:
        return self._stdout.getvalue()

    @property
    def stderr(self) -> str:
        return self._stderr.getvalue()

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)
        display.display(*self.outputs)

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


@contextlib.contextmanager
def capture(stdout: bool = True, stderr: bool = True, outputs: bool = True) -> Iterator[Captured]:
    captured = Captured()
    with contextlib.ExitStack() as stack:
        if stdout:
            stack.enter_context(contextlib.redirect_stdout(captured._stdout))
        if stderr:
            stack.enter_context(contextlib.redirect_stderr(captured._stderr))
        if outputs:
            stack.enter_context(display.diverted_to(captured.outputs))
        yield captured


def describe(value: object, with_source: bool) -> None:
    """Prints what `value?` asks for, or `value??`."""
    facts = {"Type": type(value).__name__}
    if callable(value):
        with contextlib.suppress(TypeError, ValueError):
            facts["Signature"] = f"{getattr(value, '__name__', '')}{inspect.signature(value)}"
    else:
        facts["Value"] = repr(value)[:200]
    if with_source:
        with contextlib.suppress(TypeError, OSError):
            facts["Source"] = "\n" + inspect.getsource(value).rstrip()  # pyright: ignore[reportArgumentType]
    if "Source" not in facts:
        facts["Docstring"] = inspect.getdoc(value) or "(none)"
    print("\n".join(f"{name + ':':<11}{text}".replace("    \n", "\n", 1) for name, text in facts.items()))
