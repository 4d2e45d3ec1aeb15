"""Exercises that check themselves."""

import re
from collections.abc import Callable, Mapping, Set
from datetime import date
from typing import Any

from _kindling import bridge
from _kindling.columns import wrong_type
from kindling._difference import explain_lazy, first_difference, is_list, is_number
from kindling._values import as_moment, has_fields, without_libraries

_DEFAULT_RELATIVE_TOLERANCE = 1e-6
_UNANSWERED = "There is no answer yet."


class Check:
    """Shows a pass or a failure, and goes on either way. An answer may be a function, which fails if it raises."""

    def equal(self, name: str, actual: Any, expected: Any, *, hint: str | None = None) -> None:
        """Passes if the values are equal, looking into lists, tuples, Rows, dicts and sets."""
        _evaluate(name, actual, hint, lambda answer: _compare(answer, expected, lambda _a, _b: False))

    def close(
        self, name: str, actual: Any, expected: Any, tolerance: float | None = None, *, hint: str | None = None
    ) -> None:
        """As `equal`, but numbers may differ by `tolerance`: by default a millionth, of the expected number or of 1."""
        if tolerance is not None and not (is_number(tolerance) and tolerance >= 0):
            raise ValueError(f"The tolerance of check.close must be a number of at least 0, but it is {tolerance!r}.")

        def is_near(got: float, wanted: float) -> bool:
            allowed = _DEFAULT_RELATIVE_TOLERANCE * max(1, abs(wanted)) if tolerance is None else tolerance
            return abs(got - wanted) <= allowed

        _evaluate(name, actual, hint, lambda answer: _compare(answer, expected, is_near))

    def hash(self, name: str, actual: Any, hash: str, *, hint: str | None = None) -> None:
        """Passes if `check.hashOf(actual)` is `hash`, so that the notebook need not hold the answer."""
        if not (isinstance(hash, str) and re.fullmatch(r"v1-[0-9a-f]{16}", hash)):
            raise ValueError(f"check.hash needs a hash that check.hashOf gave, but it was given {hash!r}.")

        def find_failure(answer: Any) -> str | None:
            if answer is not ... and self.hashOf(answer) == hash:
                return None
            return _UNANSWERED if answer is None or answer is ... else "That is not the expected answer."

        _evaluate(name, actual, hint, find_failure)

    def hashOf(self, answer: Any) -> str:
        """The hash to give to `check.hash`. Fractions are rounded to nine significant digits."""
        return bridge.call("product.hashOf", _hashable(answer))


def _compare(answer: Any, expected: Any, numbers_match: Callable[[Any, Any], bool]) -> str | None:
    if (answer is None or answer is ...) and answer is not expected:
        return _UNANSWERED
    return first_difference(answer, expected, numbers_match)


def _evaluate(name: str, actual: Any, hint: str | None, find_failure: Callable[[Any], str | None]) -> None:
    if not isinstance(name, str):
        raise wrong_type("name", name, "text", "NOT_STR", "A check's name comes first.")
    try:
        # A Row and a Column can be called, and are no functions.
        is_function = callable(actual) and not is_list(actual)
        answer = actual() if is_function else actual
        failure = explain_lazy(answer) or find_failure(answer)
    except Exception as error:
        failure = f"It failed: {type(error).__name__}: {error}"
    bridge.call("product.showCheck", name, f"{failure}\nHint: {hint}" if failure and hint else failure)


def _hashable(value: Any) -> object:
    """The form that `calls/product.ts` reads, so that an answer has one hash in Python and in TypeScript."""
    value = without_libraries(value)
    if lazy := explain_lazy(value):
        raise TypeError(lazy)
    if has_fields(value):
        value = value.asDict()
    if isinstance(value, Mapping):
        return ["dict", *map(_hashable, value.items())]
    if isinstance(value, Set) or is_list(value):
        return ["set" if isinstance(value, Set) else "list", *map(_hashable, value)]
    if isinstance(value, date):
        return as_moment(value)
    if value is None or isinstance(value, (str, int, bytes, bytearray)):
        return value
    if is_number(value):
        return int(value) if abs(value) < 1e21 and value == int(value) else float(value)
    raise TypeError(f"A value of type {type(value).__name__} has no hash. Use numbers, text, dates and collections.")


check = Check()
