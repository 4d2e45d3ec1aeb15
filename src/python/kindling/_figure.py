"""What `df.plot` gives, and the options that all its kinds share."""

from typing import Any, Self

from _kindling import missing
from _kindling.display import display
from _kindling.handles import Handle
from kindling._plot import Mark, Plot

_FROM_ZERO = ("area", "bar", "barh", "hist")
"""The kinds that are drawn up from zero, for which a plain logarithm has no place."""

_USE_PLOT = "For more control, draw with kindling.Plot."


class Figure:
    """A chart, which is drawn when a cell ends in it or calls `show`."""

    def __init__(self, marks: list[Mark], **options: Any) -> None:
        self._marks = marks
        self._options: dict[str, Any] = {"x": {}, "y": {}, "color": {}, **options}

    def show(self) -> None:
        """Draws it now."""
        display(self)

    def update_layout(
        self,
        *,
        title: str | None = None,
        title_text: str | None = None,
        xaxis_title: str | None = None,
        yaxis_title: str | None = None,
        showlegend: bool | None = None,
        width: int | None = None,
        height: int | None = None,
        **others: Any,
    ) -> Self:
        """Sets the titles and the size."""
        missing.refuse_arguments("update_layout", _USE_PLOT, **others)
        self._set(None, title=title or title_text, width=width, height=height)
        self._set("x", label=xaxis_title)
        self._set("y", label=yaxis_title)
        self._set("color", legend=showlegend)
        return self

    def __repr__(self) -> str:
        return "<kindling Figure>"

    def _kindling_output_(self) -> Handle:
        options = {name: value for name, value in self._options.items() if value != {}}
        return Plot.plot(options, marks=self._marks)._handle

    def _styled(
        self,
        kind: str,
        /,
        *,
        title: str | None = None,
        labels: dict[str, str] | None = None,
        width: int | None = None,
        height: int | None = None,
        log_x: bool = False,
        log_y: bool = False,
        **others: Any,
    ) -> Self:
        """PySpark hands its other keywords to Plotly. These are the usual ones."""
        missing.refuse_arguments(f"plot.{kind}", _USE_PLOT, **others)
        for scale, is_log in (("x", log_x), ("y", log_y)):
            if is_log and self._options[scale].get("type") == "band":
                raise missing.unsupported(f"log_{scale} for an axis of categories", "Leave it out.")
            self._set(scale, type=("symlog" if kind in _FROM_ZERO else "log") if is_log else None)
        for scale in ("x", "y", "fx", "fy", "color"):
            self._set(scale, label=(labels or {}).get(self._options.get(scale, {}).get("label")))
        return self.update_layout(title=title, width=width, height=height)

    def _set(self, scale: str | None, **settings: Any) -> None:
        target = self._options if scale is None else self._options.setdefault(scale, {})
        target.update({name: value for name, value in settings.items() if value is not None})
