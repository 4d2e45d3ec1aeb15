"""The methods of `DataFrame` that choose, order and repartition rows."""

from typing import Any, Self

from _kindling import bridge
from _kindling.columns import column_handle, wrong_type
from _kindling.display import notice
from _kindling.frames.arguments import column_or_name, listed, text, unpacked, whole_number
from _kindling.frames.base import FrameBase
from _kindling.handles import Handle
from pyspark.errors import AnalysisException, PySparkIndexError, PySparkTypeError, PySparkValueError
from pyspark.sql.column import Column

_SEED_RANGE = 2**53


class RowSteps(FrameBase):
    def filter(self, condition: Column | str) -> Self:
        """The rows for which a condition holds: `df.rating >= 4`, or in SQL's syntax, `"rating >= 4"`."""
        if not isinstance(condition, (Column, str)):
            raise wrong_type("condition", condition, "a Column or text", "NOT_COLUMN_OR_STR")
        return self._derive("filter", column_or_name(condition))

    where = filter

    def sort(self, *cols: Any, **kwargs: Any) -> Self:
        """Sorts by these columns. `ascending` is one boolean, or one for each column."""
        return self._step("sort", self._sort_keys(cols, kwargs), False)

    orderBy = sort

    def sortWithinPartitions(self, *cols: Any, **kwargs: Any) -> Self:
        """Sorts each partition by itself, with no shuffle."""
        return self._step("sort", self._sort_keys(cols, kwargs), True)

    def _sort_keys(self, cols: tuple[Any, ...], options: dict[str, Any]) -> list[Handle]:
        if not cols:
            raise PySparkValueError("Sorting needs at least one column.", "CANNOT_BE_EMPTY")
        keys = [self._sort_key(col) for col in unpacked(cols)]
        ascending = options.get("ascending", True)
        for name in options.keys() - {"ascending"}:
            notice(f"Sorting passed over the argument {name}, as Spark does. It takes only ascending.")
        if isinstance(ascending, int):
            ascending = [ascending] * len(keys)
        elif not isinstance(ascending, list):
            raise wrong_type("ascending", ascending, "a boolean or a list of them", "NOT_BOOL_OR_LIST")
        if len(ascending) < len(keys):
            notice(
                f"ascending is too short, so as on Spark, only {len(ascending)} of {len(keys)} columns are sorted by."
            )
        return [(key if rises else key.desc())._handle for key, rises in zip(keys, ascending, strict=False)]

    def _sort_key(self, col: object) -> Column:
        if isinstance(col, bool) or not isinstance(col, int):
            return Column(column_handle(col))
        if col == 0:
            raise PySparkIndexError("Columns are numbered from 1, or from -1 for descending order.", "ZERO_INDEX")
        return self._column_at(col) if col > 0 else self._column_at(-col).desc()

    def limit(self, num: int) -> Self:
        """The first rows."""
        return self._derive("limit", row_count("limit", num))

    def offset(self, num: int) -> Self:
        """Skips the first rows."""
        return self._derive("offset", row_count("offset", num))

    def distinct(self) -> Self:
        """Removes duplicate rows."""
        return self._derive("distinct")

    def dropDuplicates(self, subset: list[str] | None = None) -> Self:
        """Keeps the first of the rows that agree in these columns: by default, in all."""
        names = [] if subset is None else [text("subset", name) for name in listed("subset", subset)]
        return self._derive("dropDuplicates", names)

    drop_duplicates = dropDuplicates

    def sample(self, withReplacement: Any = None, fraction: Any = None, seed: Any = None) -> Self:
        """About this fraction of the rows. `withReplacement` may be left out, as in `sample(0.1, 42)`."""
        if isinstance(withReplacement, float):
            withReplacement, fraction, seed = None, withReplacement, seed if fraction is None else fraction
        if not isinstance(fraction, float) or not isinstance(withReplacement, bool | None):
            raise PySparkTypeError(
                "sample takes an optional boolean, a float and an optional seed, as in sample(False, 0.5, 42).",
                "NOT_BOOL_OR_FLOAT_OR_INT",
            )
        return self._derive("sample", fraction, seed_options(seed, withReplacement=withReplacement))

    def sampleBy(self, col: Column | str, fractions: dict[Any, float], seed: int | None = None) -> Self:
        """About the given fraction of each stratum, and none of the others."""
        if not isinstance(fractions, dict):
            raise wrong_type("fractions", fractions, "a dict", "NOT_DICT")
        if not fractions:
            return self.filter("false")
        return self._derive("sampleBy", column_or_name(col), fractions, seed_options(seed))

    def randomSplit(self, weights: list[float], seed: int | None = None) -> list[Self]:
        """Parts whose sizes are about in proportion to the weights. Every row is in exactly one."""
        if any(weight < 0 for weight in weights):
            raise PySparkValueError(f"A weight cannot be negative, but they are {weights}.", "VALUE_NOT_POSITIVE")
        parts = bridge.call("frames.randomSplit", self._session._own, self._handle, list(weights), seed_options(seed))
        return [self._wrap(part) for part in parts]

    def repartition(self, numPartitions: int | Column | str, *cols: Any) -> Self:
        """Shuffles into this many partitions: evenly, or so that rows that agree in the columns are together."""
        count, keys = _count_and_keys(numPartitions, cols)
        return self._derive("repartition", *([] if count is None else [count]), *keys)

    def repartitionByRange(self, numPartitions: int | Column | str, *cols: Any) -> Self:
        """Shuffles so that each partition holds a range of the columns' values."""
        count, keys = _count_and_keys(numPartitions, cols)
        if not keys:
            raise PySparkValueError("repartitionByRange needs at least one column.", "CANNOT_BE_EMPTY")
        return self._step("repartitionByRange", count, keys)

    def repartitionById(self, numPartitions: int, partitionIdCol: Column | str) -> Self:
        """Puts each row in the partition that a column names, modulo their number."""
        return self._step(
            "repartitionById", whole_number("numPartitions", numPartitions), column_handle(partitionIdCol)
        )

    def coalesce(self, numPartitions: int) -> Self:
        """Merges neighbouring partitions down to this many."""
        return self._derive("coalesce", whole_number("numPartitions", numPartitions))

    def hint(self, name: str, *parameters: Any) -> Self:
        """Follows a hint about partitions. Joins are planned by their sizes, whatever the hint."""
        given = unpacked(parameters)
        match text("name", name).lower():
            case "coalesce":
                return self.coalesce(*given)
            case "repartition" | "rebalance" if given:
                return self.repartition(*given)
            case "repartition_by_range":
                return self.repartitionByRange(*given)
            case _:
                return self._wrap(self._handle)


def row_count(method: str, num: object) -> int:
    count = whole_number("num", num)
    if count < 0:
        raise AnalysisException(
            f"The count given to {method} cannot be negative, but it is {count}.",
            "INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE",
        )
    return count


def seed_options(seed: Any, **others: object) -> dict[str, object]:
    """The kernel's seeds are exact as JavaScript's numbers."""
    exact = None if seed is None else int(seed) if abs(seed) < _SEED_RANGE else int(seed) % _SEED_RANGE
    return bridge.options(seed=exact, **others)


def _count_and_keys(first: object, others: tuple[Any, ...]) -> tuple[int | None, list[Handle]]:
    if isinstance(first, (str, Column)):
        return None, [column_handle(col) for col in (first, *others)]
    if not isinstance(first, int):
        raise wrong_type("numPartitions", first, "a whole number, a Column or a name", "NOT_COLUMN_OR_STR")
    return first, [column_handle(col) for col in unpacked(others)]
