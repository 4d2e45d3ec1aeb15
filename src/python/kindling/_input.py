"""Controls under a cell."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from _kindling import bridge
from kindling._objects import from_kernel
from kindling._values import to_kernel

_Choice = TypeVar("_Choice")


class Input:
    """Controls under a cell. Each gives its current value, and a change reruns the cell and those that depend on it."""

    def slider(
        self,
        label: str = "Value",
        *,
        min: float = 0,
        max: float = 100,
        step: float | None = None,
        value: float | None = None,
    ) -> float:
        """A number in a range, which starts at `value` or else at `min`. It is an `int` if only those can be chosen."""
        chosen = _show("slider", label=label, min=min, max=max, step=step, value=value)
        has_fractions = any(isinstance(given, float) for given in (min, max, step, value))
        return float(chosen) if has_fractions or (step is None and max - min == 1) else chosen

    def select(self, label: str = "Choice", *, options: Iterable[_Choice], value: _Choice | None = None) -> _Choice:
        """One of `options`, each shown as `str` gives it. It starts at `value`, or else at the first."""
        by_text = {str(option): option for option in options}
        texts = (text for text, option in by_text.items() if option == value)
        first = None if value is None else next(texts, str(value))
        return by_text[_show("select", label=label, options=list(by_text), value=first)]

    def text(self, label: str = "Text", *, value: str = "") -> str:
        """A line of text."""
        return _show("text", label=label, value=value)

    def toggle(self, label: str = "On", *, value: bool = False) -> bool:
        """On or off."""
        return _show("toggle", label=label, value=value)

    def ratings(self, label: str = "Ratings", *, items: Any, value: Iterable[Any] = ()) -> list[Any]:
        """Stars for each of `items`, a dict from ids to labels. Gives the `item` and `rating` of those rated."""
        listed = (
            [{"item": item, "label": text} for item, text in items.items()] if isinstance(items, Mapping) else items
        )
        return _show("ratings", label=label, items=listed, value=value)


def _show(control: str, **options: object) -> Any:
    return from_kernel(bridge.call(f"input.{control}", to_kernel(bridge.options(**options))))


input = Input()
