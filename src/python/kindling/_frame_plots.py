"""`df.plot`, with PySpark's arguments. The executors summarise the rows, and Plot draws the result."""

from collections.abc import Sequence
from typing import Any

from _kindling import missing
from _kindling.display import notice
from kindling import _distribution_plots as distributions
from kindling._distribution_plots import VALUE, VARIABLE, column_named, numeric_columns, stacked
from kindling._figure import Figure
from kindling._pie import draw_pie
from kindling._plot import Plot
from pyspark.errors import PySparkValueError
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

_MAX_BARS = 1000
_MAX_POINTS = 20_000
_KINDS = ("line", "bar", "barh", "scatter", "area", "pie", "hist", "box", "kde")

_Names = str | Sequence[str]


class FramePlots:
    """Charts of a DataFrame, as in `df.plot.bar(x="genre", y="films")`."""

    def __init__(self, data: DataFrame) -> None:
        self._data = data

    def __call__(self, kind: str = "line", backend: str | None = None, **kwargs: Any) -> Figure:
        if backend not in (None, "plotly"):
            raise missing.unsupported(f"the plotting backend {backend}", "Leave it out.")
        if kind not in _KINDS:
            message = f"There is no plot of the kind {kind!r}. The kinds are {', '.join(_KINDS)}."
            raise PySparkValueError(message, "UNSUPPORTED_PLOT_KIND")
        return getattr(self, kind)(**kwargs)

    def line(self, x: str, y: _Names, **kwargs: Any) -> Figure:
        """A line for each of the columns `y`, through the rows in their order."""
        rows, scales = _series(self._sampled(), x, y, kwargs.pop("color", None))
        marker = "circle" if kwargs.pop("markers", False) else None
        line = Plot.lineY(rows, x="x", y=VALUE, stroke=_colour(scales), marker=marker, tip=True)
        return Figure([line], **scales)._styled("line", **kwargs)

    def area(self, x: str, y: _Names, **kwargs: Any) -> Figure:
        """The columns `y` as areas, stacked on one another."""
        rows, scales = _series(self._sampled(), x, y, kwargs.pop("color", None))
        area = Plot.areaY(rows, x="x", y=VALUE, fill=_colour(scales), tip=True)
        return Figure([area], **scales)._styled("area", **kwargs)

    def scatter(self, x: str, y: str, **kwargs: Any) -> Figure:
        """A dot for each row. `color` and `size` may name further columns."""
        named = {"x": x, "y": y, "fill": kwargs.pop("color", None), "r": kwargs.pop("size", None)}
        channels = {channel: name for channel, name in named.items() if name is not None}
        rows = self._sampled().select(*(column_named(name).alias(channel) for channel, name in channels.items()))
        options = {"fill": distributions.COLOUR, **{channel: channel for channel in channels}}
        dots = Plot.dot(rows, options, fillOpacity=kwargs.pop("opacity", 0.7), tip=True)
        colour = {"legend": True, "label": channels["fill"]} if "fill" in channels else {}
        return Figure([dots], x={"label": x}, y={"label": y}, color=colour, grid=True)._styled("scatter", **kwargs)

    def bar(self, x: str, y: _Names, **kwargs: Any) -> Figure:
        """A bar for each row. Several columns `y` are stacked, or with `barmode="group"` side by side."""
        return self._bars("bar", x, y, kwargs)

    def barh(self, x: _Names, y: _Names, **kwargs: Any) -> Figure:
        """Horizontal bars, whose lengths are `x`, or else `y` if only that has numbers."""
        lengths, category = (y, x) if isinstance(x, str) and not self._is_numeric(x) else (x, y)
        if not isinstance(category, str):
            lengths, category = category, lengths
        return self._bars("barh", str(category), lengths, kwargs)

    def pie(self, x: str, y: str | None = None, **kwargs: Any) -> Figure:
        """A slice for each value of `x`, as large as its total of `y`."""
        if y is None:
            raise missing.unsupported("a pie of several columns", "Name one as y.")
        [size] = numeric_columns(self._data, y)
        totals = self._data.groupBy(column_named(x).cast("string").alias("label")).agg(
            F.sum(column_named(size)).alias(VALUE)
        )
        slices = _first_rows(totals.orderBy(F.desc(VALUE), "label")).collect()
        return draw_pie(x, slices, kwargs.pop("hole", 0))._styled("pie", **kwargs)

    def hist(self, column: _Names | None = None, bins: int = 10, **kwargs: Any) -> Figure:
        """How many values lie in each of `bins` equal ranges. By default it has all the columns of numbers."""
        return distributions.histogram(self._data, column, bins)._styled("hist", **kwargs)

    def box(self, column: _Names | None = None, **kwargs: Any) -> Figure:
        """The quartiles of each column, with whiskers and the values beyond them."""
        kwargs.pop("precision", None)  # The quartiles are exact.
        return distributions.boxes(self._data, column)._styled("box", **kwargs)

    def kde(
        self, bw_method: float, column: _Names | None = None, ind: Sequence[float] | int | None = None, **kwargs: Any
    ) -> Figure:
        """Each column's density, smoothed by a Gaussian as wide as `bw_method`, at `ind` points or at these."""
        return distributions.densities(self._data, column, bw_method, ind)._styled("kde", **kwargs)

    def _bars(self, kind: str, category: str, lengths: _Names, kwargs: dict[str, Any]) -> Figure:
        frame, scales = _series(_first_rows(self._data), category, lengths, kwargs.pop("color", None))
        rows = frame.collect()
        mode = kwargs.pop("barmode", "stack")
        if mode not in ("stack", "relative", "group"):
            raise missing.unsupported(f"the barmode {mode}", 'Use "stack" or "group".')
        across, along = ("x", "y") if kind == "bar" else ("y", "x")
        labels = ["NULL" if row.x is None else str(row.x) for row in rows]
        order = list(dict.fromkeys(labels))
        if all(row.x is not None and not isinstance(row.x, str) for row in rows):
            order = [str(place) for place in sorted({row.x for row in rows})]
        categories = {"label": category, "type": "band", "domain": order}
        options = {along: scales["y"], "color": scales["color"]}
        channels: dict[str, Any] = {along: VALUE, "fill": _colour(scales)}
        if mode == "group" and scales["color"]:
            options |= {f"f{across}": categories, across: {"axis": None, "type": "band"}}
            channels |= {f"f{across}": labels, across: VARIABLE}
        else:
            options[across] = categories
            channels[across] = labels
        margin = min(240, 20 + 6 * max(map(len, order), default=0))
        if kind == "barh":
            options["marginLeft"] = margin + 20
        elif margin * len(order) > 700:
            categories["tickRotate"] = -45
            options["marginBottom"] = margin
        bars = (Plot.barY if kind == "bar" else Plot.barX)(rows, channels, tip=True)
        return Figure([bars], **options)._styled(kind, **kwargs)

    def _is_numeric(self, name: str) -> bool:
        return bool(distributions.numeric_names(self._data.select(column_named(name))))

    def _sampled(self) -> DataFrame:
        count = self._data.count()
        if count <= _MAX_POINTS:
            return self._data
        notice(f"The plot shows a sample of about {_MAX_POINTS:,} of the {count:,} rows.")
        return self._data.sample(fraction=_MAX_POINTS / count, seed=0)


def _first_rows(data: DataFrame) -> DataFrame:
    if data.limit(_MAX_BARS + 1).count() > _MAX_BARS:
        notice(f"The plot shows only the first {_MAX_BARS:,} rows.")
    return data.limit(_MAX_BARS)


def _series(data: DataFrame, x: str, y: _Names, colour: str | None) -> tuple[DataFrame, dict[str, Any]]:
    """A row for each point, with `x`, its value and its series, and the scales that name them."""
    names = [y] if isinstance(y, str) else list(y)
    place = column_named(x).alias("x")
    if len(names) == 1:
        series = F.lit(names[0]) if colour is None else column_named(colour).cast("string")
        rows = data.select(place, column_named(names[0]).alias(VALUE), series.alias(VARIABLE))
    elif colour is None:
        rows = data.select(place, stacked(numeric_columns(data, names)))
    else:
        raise missing.unsupported("color together with several columns y", "Give one of the two.")
    legend = {"label": colour} if colour else {"label": VARIABLE, "domain": names} if len(names) > 1 else None
    return rows, {
        "x": {"label": x},
        "y": {"label": names[0] if len(names) == 1 else VALUE, "grid": True},
        "color": {"legend": True, **legend} if legend else {},
    }


def _colour(scales: dict[str, Any]) -> str:
    return VARIABLE if scales["color"] else distributions.COLOUR
