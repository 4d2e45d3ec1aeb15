"""The charts of `df.plot` that show how a column's values are spread. They summarise every row."""

import math
from collections.abc import Sequence
from typing import Any

from kindling._figure import Figure
from kindling._plot import Plot
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

VARIABLE, VALUE = "variable", "value"
COLOUR = "#4269d0"
"""The first of Plot's own colours, for a chart of one series."""

_WHISKER_SPREADS = 1.5
_MAX_OUTLIERS = 2000
_DENSITY_POINTS = 1000
_GROUPS_PER_BANDWIDTH = 16

_Names = str | Sequence[str] | None


def column_named(name: str) -> Column:
    """A plot takes names as `df.columns` has them, so a dot is part of the name."""
    return F.col(f"`{name.replace('`', '``')}`")


def numeric_names(data: DataFrame) -> list[str]:
    return [field.name for field in data.schema.fields if isinstance(field.dataType, NumericType)]


def numeric_columns(data: DataFrame, names: _Names) -> list[str]:
    """These names, checked, or by default those of all the columns of numbers."""
    chosen = numeric_names(data) if names is None else [names] if isinstance(names, str) else list(names)
    if not chosen:
        raise PySparkValueError("This plot needs a column of numbers, and there is none.")
    for name in chosen:
        if not numeric_names(selected := data.select(column_named(name))):
            message = f"This plot needs numbers, but the column {name} is of type {selected.dtypes[0][1]}."
            raise PySparkTypeError(message, "PLOT_NOT_NUMERIC_COLUMN_ARGUMENT")
    return chosen


def stacked(names: list[str]) -> Column:
    """Selected, it gives a row for each of the columns, with its name and its value."""
    pairs = [F.struct(F.lit(name).alias(VARIABLE), column_named(name).cast("double").alias(VALUE)) for name in names]
    return F.inline(F.array(*pairs))


def histogram(data: DataFrame, columns: _Names, bins: int) -> Figure:
    if not isinstance(bins, int) or bins < 1:
        raise PySparkValueError(f"bins must be a whole number of at least 1, but it is {bins!r}.")
    names, values = _finite_values(data, columns)
    low, high = _extent(values)
    if low == high:
        low, high = low - 0.5, high + 0.5
    width = (high - low) / bins
    position = F.least(F.floor((F.col(VALUE) - low) * bins / (high - low)), F.lit(bins - 1))
    counts = values.groupBy(VARIABLE, position.alias("bin")).count().orderBy(VARIABLE, "bin")
    start, end = F.col("bin") * width + low, (F.col("bin") + 1) * width + low
    rows = counts.select(VARIABLE, start.alias("from"), end.alias("to"), "count")
    bars = Plot.rectY(rows, x1="from", x2="to", y="count", fill=_colour(names), insetLeft=1, tip=True)
    return Figure([bars], **_scales(names, "count"))


def boxes(data: DataFrame, columns: _Names) -> Figure:
    names, values = _finite_values(data, columns)
    value, quartile = F.col(VALUE), F.col("quartiles")
    quartiles = values.groupBy(VARIABLE).agg(F.percentile_approx(value, [0.25, 0.5, 0.75]).alias("quartiles"))
    reach = (quartile[2] - quartile[0]) * _WHISKER_SPREADS
    is_within = value.between(quartile[0] - reach, quartile[2] + reach)
    marked = values.join(quartiles, VARIABLE)
    summary = (
        marked.filter(is_within)
        .groupBy(VARIABLE, quartile[0].alias("q1"), quartile[1].alias("median"), quartile[2].alias("q3"))
        .agg(F.min(value).alias("low"), F.max(value).alias("high"))
        .collect()
    )
    distance = F.abs(value - quartile[1]).alias("distance")
    outliers = marked.filter(~is_within).select(VARIABLE, VALUE, distance).distinct()
    furthest = [
        row
        for name in names
        for row in outliers.filter(F.col(VARIABLE) == name).orderBy(F.desc("distance"), VALUE).take(_MAX_OUTLIERS)
    ]
    marks = [
        Plot.ruleX(summary, x=VARIABLE, y1="low", y2="high"),
        Plot.barY(summary, x=VARIABLE, y1="q1", y2="q3", fill=COLOUR, tip=True),
        Plot.tickY(summary, x=VARIABLE, y="median", strokeWidth=2),
        Plot.dot(furthest, x=VARIABLE, y=VALUE),
    ]
    return Figure(
        marks, x={"type": "band", "label": None, "domain": names, "padding": 0.5}, y={"label": VALUE, "grid": True}
    )


def densities(data: DataFrame, columns: _Names, bandwidth: float, points: Sequence[float] | int | None) -> Figure:
    if not isinstance(bandwidth, (int, float)) or not bandwidth > 0:
        raise PySparkValueError(f"bw_method must be a number above 0, but it is {bandwidth!r}.")
    names, values = _finite_values(data, columns)
    if points is None or isinstance(points, int):
        count = points or _DENSITY_POINTS
        low, high = _extent(values)
        span = high - low or 4 * bandwidth
        points = [low - span / 2 + 2 * span * i / max(1, count - 1) for i in range(count)]
    # Values that are far closer than the bandwidth count as one, so that the work does not grow with rows times points.
    groups = values.groupBy(VARIABLE, F.rint(F.col(VALUE) * (_GROUPS_PER_BANDWIDTH / bandwidth)).alias("group")).agg(
        F.avg(VALUE).alias("centre"), F.count("*").alias("weight")
    )
    places = data.sparkSession.createDataFrame([(float(point),) for point in points], f"{VALUE} double")
    z = (F.col(VALUE) - F.col("centre")) / bandwidth
    density = F.sum(F.col("weight") * F.exp(z * z / -2)) / F.sum("weight") / (bandwidth * math.sqrt(math.tau))
    rows = groups.crossJoin(places).groupBy(VARIABLE, VALUE).agg(density.alias("density")).orderBy(VARIABLE, VALUE)
    line = Plot.lineY(rows, x=VALUE, y="density", stroke=_colour(names), tip=True)
    return Figure([line], **_scales(names, "density"))


def _finite_values(data: DataFrame, columns: _Names) -> tuple[list[str], DataFrame]:
    names = numeric_columns(data, columns)
    # NaN sorts above infinity.
    return names, data.select(stacked(names)).filter(F.abs(VALUE) < math.inf)


def _extent(values: DataFrame) -> tuple[float, float]:
    [(low, high)] = values.agg(F.min(VALUE), F.max(VALUE)).collect()
    return (0.0, 0.0) if low is None else (low, high)


def _colour(names: list[str]) -> str:
    return VARIABLE if len(names) > 1 else COLOUR


def _scales(names: list[str], measure: str) -> dict[str, Any]:
    return {
        "x": {"label": names[0] if len(names) == 1 else VALUE},
        "y": {"label": measure, "grid": True},
        "color": {"legend": True, "label": VARIABLE, "domain": names} if len(names) > 1 else {},
    }
