"""What a job has of the module `kindling`. Checks and displays do nothing, and a control gives its value."""

import inspect
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from kindling_job.displays import NOTHING
from kindling_job.settings import SETTINGS

__all__ = ["Plot", "check", "display", "input"]

Plot = check = display = NOTHING


class _Rating(dict[str, Any]):
    def __init__(self, item: Any, rating: int) -> None:
        super().__init__(item=item, rating=rating)
        self.item, self.rating = item, rating


def _text_of(item: object) -> str:
    """The page knows an item by its text in JavaScript."""
    return str(int(item) if isinstance(item, float) and item.is_integer() else item)


class _Input:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def slider(
        self,
        label: str = "Value",
        *,
        min: float = 0,
        max: float = 100,
        step: float | None = None,
        value: float | None = None,
    ) -> float:
        chosen = self._chosen("slider", label, min if value is None else value)
        has_fractions = any(isinstance(given, float) for given in (min, max, step, value))
        chosen = sorted([min, chosen, max])[1]
        return float(chosen) if has_fractions or (step is None and max - min == 1) else chosen

    def select(self, label: str = "Choice", *, options: Iterable[Any], value: Any = None) -> Any:
        by_text = {str(option): option for option in options}
        texts = (text for text, option in by_text.items() if value is None or option == value)
        first = next(texts, str(value))
        return by_text.get(self._chosen("select", label, first), by_text[first])

    def text(self, label: str = "Text", *, value: str = "") -> str:
        return self._chosen("text", label, value)

    def toggle(self, label: str = "On", *, value: bool = False) -> bool:
        return self._chosen("toggle", label, value)

    def ratings(self, label: str = "Ratings", *, items: Any, value: Iterable[Any] = ()) -> list[Any]:
        ids = items if isinstance(items, Mapping) else [each["item"] for each in items]
        by_text = {_text_of(item): item for item in ids}
        stars = self._chosen("ratings", label, [[_text_of(each["item"]), each["rating"]] for each in value])
        return [_Rating(by_text[text], rating) for text, rating in stars if text in by_text]

    def _chosen(self, *control: Any) -> Any:
        """What the control was set to in the page, or else its first value. Like controls differ by their order."""
        *_, outermost = (frame for frame in inspect.stack(0) if os.path.basename(frame.filename) == "program.py")
        cell = max(start for start in SETTINGS["cellStarts"] if start <= outermost.lineno)
        self._counts[key := repr([cell, *control])] += 1
        for choice in SETTINGS["choices"]:
            if [choice["cellStart"], *choice["control"], choice["count"]] == [cell, *control, self._counts[key]]:
                return choice["value"]
        return control[-1]


input = _Input()
