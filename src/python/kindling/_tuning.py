"""Searches and forecasts, which call a Python function on samples of growing size."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from _kindling import bridge
from _kindling.columns import wrong_type
from _kindling.handles import Callback, Handle
from kindling._objects import from_kernel
from kindling._values import to_kernel


def tune(
    data: Any,
    run: Callable[[Any, Any], Any],
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    random: Mapping[str, Any] | None = None,
    trials: int | None = None,
    metric: str | None = None,
    goal: Literal["min", "max"] | None = None,
    fractions: Iterable[float] | None = None,
    survivors: float | None = None,
    by: str | None = None,
    method: str | None = None,
    keep: Iterable[Any] | None = None,
    seed: int | None = None,
) -> Any:
    """Finds the best parameters: `run(sample, params)` scores all on a small sample, and the better on larger ones."""

    def trial(sample: Handle, params: dict[str, Any]) -> Any:
        return to_kernel(run(from_kernel(sample), from_kernel(params)))

    search = bridge.options(grid=grid, random=random, trials=trials, metric=metric, goal=goal, survivors=survivors)
    sampling = bridge.options(data=data, fractions=fractions, by=by, method=method, keep=keep, seed=seed)
    return _with_trials("spark.tune", search | sampling, run, trial)


def forecast(
    data: Any,
    run: Callable[[Any], object],
    *,
    fractions: Iterable[float] | None = None,
    by: str | None = None,
    method: str | None = None,
    keep: Iterable[Any] | None = None,
    seed: int | None = None,
) -> Any:
    """Times `run(sample)` on small samples, and says what time and memory it will take on all the data."""

    def trial(sample: Handle) -> None:
        run(from_kernel(sample))

    sampling = bridge.options(data=data, fractions=fractions, by=by, method=method, keep=keep, seed=seed)
    return _with_trials("spark.forecast", sampling, run, trial)


def _with_trials(call: str, options: dict[str, object], run: object, trial: Callable[..., Any]) -> Any:
    if not callable(run):
        raise wrong_type("run", run, "a function of a sample", "NOT_CALLABLE")
    return from_kernel(bridge.call(call, {**to_kernel(options), "run": Callback(trial)}))
