"""The methods of `DataFrame` that summarise columns, or deal with missing values."""

from typing import Any, Self

from _kindling import bridge
from _kindling.columns import literal_handle, wrong_type
from _kindling.frames.arguments import NO_VALUE, listed, names_in, text, unpacked, unquoted
from _kindling.frames.base import FrameBase
from pyspark.errors import PySparkTypeError, PySparkValueError

_Subset = str | list[str] | tuple[str, ...] | None
_CONSTANTS = (bool, int, float, str)


class Statistics(FrameBase):
    def describe(self, *cols: Any) -> Self:
        """The count, mean, standard deviation, least and greatest of these columns, or of all with numbers or text."""
        return self._derive("describe", names_in("cols", unpacked(cols)))

    def summary(self, *statistics: Any) -> Self:
        """Like `describe`, with quartiles, or with the statistics that you name, such as `"mean"` and `"90%"`."""
        return self._derive("summary", [text("statistics", name) for name in unpacked(statistics)])

    def approxQuantile(self, col: Any, probabilities: Any, relativeError: float) -> list[Any]:
        """The values at these probabilities, for one column or for each of a list. They are exact."""
        if not isinstance(col, (str, list, tuple)):
            raise wrong_type("col", col, "a name or a list of names", "NOT_LIST_OR_STR_OR_TUPLE")
        if not all(isinstance(p, (int, float)) and 0 <= p <= 1 for p in listed("probabilities", probabilities)):
            raise PySparkTypeError(
                f"Each probability is a number from 0 to 1, but they are {probabilities}.", "NOT_LIST_OF_FLOAT_OR_INT"
            )
        if relativeError < 0:
            raise PySparkValueError(f"relativeError cannot be negative, but it is {relativeError}.", "NEGATIVE_VALUE")
        names = [col] if isinstance(col, str) else col
        found = bridge.call_on(self._handle, "stat.approxQuantile", names, probabilities, relativeError)
        quantiles = [[float(value) for value in values] for values in found]
        return quantiles[0] if isinstance(col, str) else quantiles

    def corr(self, col1: str, col2: str, method: str | None = None) -> float:
        """Pearson's correlation of two columns."""
        if method not in (None, "", "pearson"):
            raise PySparkValueError(f"The only method of corr is pearson, but this is {method}.", "VALUE_NOT_PEARSON")
        return float(bridge.call_on(self._handle, "stat.corr", text("col1", col1), text("col2", col2)))

    def cov(self, col1: str, col2: str) -> float:
        """The sample covariance of two columns."""
        return float(bridge.call_on(self._handle, "stat.cov", text("col1", col1), text("col2", col2)))

    def crosstab(self, col1: str, col2: str) -> Self:
        """How often each pair of values occurs: a row for each value of `col1`, and a column for each of `col2`."""
        return self._derive("stat.crosstab", text("col1", col1), text("col2", col2))

    def freqItems(self, cols: list[str] | tuple[str, ...], support: float | None = None) -> Self:
        """One row, with an array of each column's frequent values: all above that share, and perhaps others."""
        return self._derive("stat.freqItems", listed("cols", cols), support or 0.01)

    def dropna(self, how: str = "any", thresh: int | None = None, subset: _Subset = None) -> Self:
        """Drops the rows that lack any value, or all of them, or that have fewer than `thresh`."""
        if how not in ("any", "all", None):
            raise PySparkValueError(f'how is "any" or "all", but it is {how!r}.', "VALUE_NOT_ANY_OR_ALL")
        rule = {"how": how} if thresh is None else {"thresh": thresh}
        return self._derive("na.drop", bridge.options(subset=names_in("subset", subset), **rule))

    def fillna(self, value: Any, subset: _Subset = None) -> Self:
        """Fills the columns that a dict names, or with one value, all the columns of its kind."""
        for filler in value.values() if isinstance(value, dict) else [value]:
            if not isinstance(filler, _CONSTANTS):
                expected = "a number, text, a boolean or a dict of them"
                raise wrong_type("value", filler, expected, "NOT_BOOL_OR_DICT_OR_FLOAT_OR_INT_OR_STR")
        if isinstance(value, dict):
            return self._step("fillByColumn", [(unquoted(name), literal_handle(item)) for name, item in value.items()])
        # Spark fills with a double, which is why its schema still calls a filled column of integers nullable.
        if type(value) is int and float(value) == value:
            value = float(value)
        return self._step("fill", literal_handle(value), names_in("subset", subset))

    def replace(self, to_replace: Any, value: Any = NO_VALUE, subset: _Subset = None) -> Self:
        """Replaces whole values: one, each of a list, or the keys of a dict."""
        pairs = _replacements(to_replace, value)
        if len({_kind_of(item) for pair in pairs for item in pair if item is not None}) > 1:
            raise PySparkValueError(
                "The values and their replacements must be all numbers, all text or all booleans.",
                "MIXED_TYPE_REPLACEMENT",
            )
        handles = [(literal_handle(old), literal_handle(new)) for old, new in pairs]
        return self._step("replace", handles, names_in("subset", subset))


def _kind_of(value: object) -> type:
    if not isinstance(value, _CONSTANTS):
        expected = "a number, text or a boolean, or a list or dict of them"
        raise wrong_type("to_replace", value, expected, "NOT_BOOL_OR_DICT_OR_FLOAT_OR_INT_OR_LIST_OR_STR_OR_TUPLE")
    return bool if isinstance(value, bool) else str if isinstance(value, str) else float


def _replacements(old: Any, new: Any) -> list[tuple[object, object]]:
    if isinstance(old, dict):
        return list(old.items())
    if new is NO_VALUE:
        raise PySparkTypeError("replace needs a value, unless it is given a dict.", "ARGUMENT_REQUIRED")
    olds = list(old) if isinstance(old, (list, tuple)) else [old]
    for item in olds:
        _kind_of(item)
    news = list(new) if isinstance(new, (list, tuple)) else [new] * len(olds)
    if len(olds) != len(news):
        raise PySparkValueError(
            f"replace was given {len(olds)} values and {len(news)} replacements.", "LENGTH_SHOULD_BE_THE_SAME"
        )
    return list(zip(olds, news, strict=True))
