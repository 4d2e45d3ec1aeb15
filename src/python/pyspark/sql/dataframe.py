"""Tables with named, typed columns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from _kindling import bridge
from _kindling.columns import column_handle, wrong_type
from _kindling.frames.actions import Actions
from _kindling.frames.arguments import NO_VALUE, quoted, text, unpacked
from _kindling.frames.base import other_handle
from _kindling.frames.column_steps import ColumnSteps
from _kindling.frames.combining import Combining
from _kindling.frames.row_steps import RowSteps
from _kindling.frames.statistics import Statistics
from _kindling.handles import Handle
from _kindling.missing import lacks, refuse_arguments, unsupported
from pyspark.errors import PySparkAssertionError, PySparkAttributeError, PySparkIndexError
from pyspark.sql.column import Column
from pyspark.sql.group import GroupedData
from pyspark.sql.observation import Observation
from pyspark.storagelevel import StorageLevel

if TYPE_CHECKING:
    from kindling._frame_plots import FramePlots
    from pyspark.sql.readwriter import DataFrameWriter

__all__ = ["DataFrame", "DataFrameNaFunctions", "DataFrameStatFunctions"]

_DEFAULT_LEVEL = StorageLevel(True, True, False, True, 1)
_NO_STREAMS = "Streams are in TypeScript cells, from spark.readStream."


@lacks(
    {
        "writeStream withWatermark dropDuplicatesWithinWatermark": _NO_STREAMS,
        "mapInArrow": "Use mapInPandas or rdd.mapPartitions.",
        "pandas_api": "Use the DataFrame's own methods, or toPandas for a small result.",
        "toArrow": "Use toPandas or collect.",
        "writeTo": "Use write.saveAsTable or write.insertInto.",
        "mergeInto": "Join the new rows to the table, and save the result with write.saveAsTable.",
        "asTable": "It is for table functions. Use a udf that gives an array, and explode it.",
        "metadataColumn": "Use input_file_name() for the file of each row.",
        "executionInfo": "The timeline under the cell has the jobs, stages and tasks.",
        "_jdf": "There is no JVM.",
    }
)
class DataFrame(ColumnSteps, RowSteps, Combining, Statistics, Actions):
    """A table with named, typed columns, spread over the executors. Its rows are computed only by an action."""

    _level = _DEFAULT_LEVEL
    _is_local = False

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, str):
            return self._column(item)
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, (list, tuple)):
            return self.select(*item)
        if isinstance(item, int):
            return self._column(quoted(self._column_names()[item]))
        raise wrong_type(
            "item", item, "a name, a position, a Column or a list", "NOT_COLUMN_OR_FLOAT_OR_INT_OR_LIST_OR_STR"
        )

    def __getattr__(self, name: str) -> Any:
        if hasattr(type(self), name) or "_handle" not in vars(self) or name.startswith("__"):
            # A property raised an `AttributeError` of its own, which this raises again, or Python is only probing.
            return object.__getattribute__(self, name)
        if name in self._column_names():
            return self._column(quoted(name))
        if name == "display":
            raise PySparkAttributeError("Only Databricks has df.display(). Use display(df).", "ATTRIBUTE_NOT_SUPPORTED")
        import difflib

        nearest = difflib.get_close_matches(name, dir(self), 1, 0.7)
        advice = f"Did you mean {nearest[0]}?" if nearest else f"Its columns are {', '.join(self._column_names())}."
        raise PySparkAttributeError(
            f"The DataFrame has no column or method {name}. {advice}", "ATTRIBUTE_NOT_SUPPORTED"
        )

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self._column_names())})

    def __repr__(self) -> str:
        conf = self._session.conf
        if str(conf.get("spark.sql.repl.eagerEval.enabled")).lower() == "true":
            count, truncate = (
                int(conf.get(f"spark.sql.repl.eagerEval.{name}") or 0) for name in ("maxNumRows", "truncate")
            )
            return self._table_text(count, truncate)
        return f"DataFrame[{', '.join(f'{name}: {kind}' for name, kind in self.dtypes)}]"

    def _kindling_output_(self) -> Handle:
        return self._handle

    def groupBy(self, *cols: Any) -> GroupedData:
        """Groups the rows that agree in these columns. Go on with `agg`, `count` or `pivot`."""
        return GroupedData({"keys": self._keys(cols)}, self)

    groupby = groupBy

    def rollup(self, *cols: Any) -> GroupedData:
        """Like `groupBy`, with subtotals: it groups by all these columns, then without the last, and so on."""
        return GroupedData({"keys": self._keys(cols), "sets": "rollup"}, self)

    def cube(self, *cols: Any) -> GroupedData:
        """Like `groupBy`, with subtotals for every subset of these columns."""
        return GroupedData({"keys": self._keys(cols), "sets": "cube"}, self)

    def groupingSets(self, groupingSets: Sequence[Sequence[Column | str]], *cols: Any) -> GroupedData:
        """Groups by each of these sets of the columns."""
        sets = [[column_handle(col) for col in keys] for keys in groupingSets]
        return GroupedData({"keys": self._keys(cols), "sets": sets}, self)

    def _keys(self, cols: tuple[Any, ...]) -> list[Handle]:
        keys = unpacked(cols)
        if any(type(key) is int and key < 1 for key in keys):
            raise PySparkIndexError("The columns to group by are numbered from 1.", "INDEX_NOT_POSITIVE")
        return [column_handle(self._column_at(key) if type(key) is int else key) for key in keys]

    def agg(self, *exprs: Any) -> "DataFrame":
        """Aggregates all the rows into one."""
        return self.groupBy().agg(*exprs)

    def observe(self, observation: Observation | str, *exprs: Column) -> Self:
        """Attaches aggregates of these rows, which `observation.get` gives."""
        if not isinstance(observation, Observation):
            raise unsupported("listeners for observed metrics", "Pass an Observation, and read its get.")
        observation._attach(self.agg(*exprs))
        return self._wrap(self._handle)

    def transform(self, func: Callable[..., "DataFrame"], *args: Any, **kwargs: Any) -> "DataFrame":
        """Gives `func(self, ...)`, so that your own steps fit in a chain."""
        result: object = func(self, *args, **kwargs)
        if not isinstance(result, DataFrame):
            raise PySparkAssertionError(f"The function must give a DataFrame, but it gave a {type(result).__name__}.")
        return result

    def cache(self) -> Self:
        """Pins the rows in memory, from the next action that computes them."""
        return self.persist()

    def persist(self, storageLevel: StorageLevel = _DEFAULT_LEVEL) -> Self:
        """The same as `cache`: whatever the level, the rows are kept in memory."""
        if not isinstance(storageLevel, StorageLevel):
            raise wrong_type("storageLevel", storageLevel, "a StorageLevel", "NOT_EXPECTED_TYPE")
        if not self.is_cached:
            self._level = storageLevel
        bridge.call("frames.cache", self._handle)
        return self

    def unpersist(self, blocking: bool = False) -> Self:
        """Releases the rows' memory. They are computed again if they are needed."""
        bridge.call("frames.unpersist", self._handle)
        self._level = _DEFAULT_LEVEL
        return self

    @property
    def is_cached(self) -> bool:
        """Whether the rows are pinned in memory, or will be."""
        return bridge.call("frames.isCached", self._handle)

    @property
    def storageLevel(self) -> StorageLevel:
        """The level that was asked for, if the DataFrame is cached."""
        return self._level if self.is_cached else StorageLevel(False, False, False, False, 1)

    def checkpoint(self, eager: bool = True) -> Self:
        """Computes the rows now, and gives a DataFrame of a copy of them, which has no lineage."""
        return self._wrap(bridge.call("frames.checkpoint", self._handle))

    def localCheckpoint(self, eager: bool = True, storageLevel: StorageLevel | None = None) -> Self:
        """The same as `checkpoint`."""
        return self.checkpoint(eager)

    def createTempView(self, name: str) -> None:
        """Like `createOrReplaceTempView`, but a name that is taken is an error."""
        self._session.catalog._define_view(text("name", name), self._handle, replaces=False)

    def createOrReplaceTempView(self, name: str) -> None:
        """Lets SQL read this DataFrame by a name."""
        self._session.catalog._define_view(text("name", name), self._handle, replaces=True)

    registerTempTable = createOrReplaceTempView

    def createGlobalTempView(self, name: str) -> None:
        """Like `createOrReplaceGlobalTempView`, but a name that is taken is an error."""
        self._session.catalog._define_view(text("name", name), self._handle, replaces=False, is_global=True)

    def createOrReplaceGlobalTempView(self, name: str) -> None:
        """Lets the SQL of every session read this DataFrame as `global_temp.name`."""
        self._session.catalog._define_view(text("name", name), self._handle, replaces=True, is_global=True)

    def sameSemantics(self, other: "DataFrame") -> bool:
        """Whether both are planned to the same steps, whatever their columns are called."""
        return bridge.call("frames.semantics", self._handle) == bridge.call("frames.semantics", other_handle(other))

    def semanticHash(self) -> int:
        """A number that is equal for DataFrames with the same semantics."""
        return int.from_bytes(bytes.fromhex(bridge.call("frames.semantics", self._handle)[:8]), signed=True)

    def inputFiles(self) -> list[str]:
        """The files that this DataFrame reads."""
        return bridge.call("frames.inputFiles", self._handle)

    def isLocal(self) -> bool:
        """Whether this is the result of a SQL command."""
        return self._is_local

    @property
    def isStreaming(self) -> bool:
        """Always false: a DataFrame here is no stream."""
        return False

    def mapInPandas(
        self, func: Callable[..., Any], schema: Any, barrier: bool = False, profile: None = None
    ) -> "DataFrame":
        """Calls a function with an iterator of pandas' tables for each partition. It gives tables of this schema."""
        from _kindling.udfs.tables import map_in_pandas

        refuse_arguments("mapInPandas", "Leave it out.", barrier=barrier or None, profile=profile)
        return map_in_pandas(self, func, schema)

    @property
    def na(self) -> "DataFrameNaFunctions":
        """Drops, fills or replaces missing values."""
        return DataFrameNaFunctions(self)

    @property
    def stat(self) -> "DataFrameStatFunctions":
        """Correlations, quantiles, cross tables and frequent values."""
        return DataFrameStatFunctions(self)

    @property
    def write(self) -> "DataFrameWriter":
        """Writes the rows as files, or as a saved table."""
        from pyspark.sql.readwriter import DataFrameWriter

        return DataFrameWriter(self)

    @property
    def plot(self) -> "FramePlots":
        """Charts, as in `df.plot.bar(x="genre", y="films")`."""
        from kindling._frame_plots import FramePlots

        return FramePlots(self)


class DataFrameNaFunctions:
    """`df.na`: what to do about null, and about NaN in a column of doubles."""

    def __init__(self, df: DataFrame) -> None:
        self.df = df

    def drop(self, how: str = "any", thresh: int | None = None, subset: Any = None) -> DataFrame:
        """The same as the DataFrame's `dropna`."""
        return self.df.dropna(how, thresh, subset)

    def fill(self, value: Any, subset: Any = None) -> DataFrame:
        """The same as the DataFrame's `fillna`."""
        return self.df.fillna(value, subset)

    def replace(self, to_replace: Any, value: Any = NO_VALUE, subset: Any = None) -> DataFrame:
        """The same as the DataFrame's `replace`."""
        return self.df.replace(to_replace, value, subset)


class DataFrameStatFunctions:
    """`df.stat`: statistics of one or two columns."""

    def __init__(self, df: DataFrame) -> None:
        self.df = df

    def approxQuantile(self, col: Any, probabilities: Any, relativeError: float) -> list[Any]:
        """The same as the DataFrame's `approxQuantile`."""
        return self.df.approxQuantile(col, probabilities, relativeError)

    def corr(self, col1: str, col2: str, method: str | None = None) -> float:
        """The same as the DataFrame's `corr`."""
        return self.df.corr(col1, col2, method)

    def cov(self, col1: str, col2: str) -> float:
        """The same as the DataFrame's `cov`."""
        return self.df.cov(col1, col2)

    def crosstab(self, col1: str, col2: str) -> DataFrame:
        """The same as the DataFrame's `crosstab`."""
        return self.df.crosstab(col1, col2)

    def freqItems(self, cols: list[str], support: float | None = None) -> DataFrame:
        """The same as the DataFrame's `freqItems`."""
        return self.df.freqItems(cols, support)

    def sampleBy(self, col: Column | str, fractions: dict[Any, float], seed: int | None = None) -> DataFrame:
        """The same as the DataFrame's `sampleBy`."""
        return self.df.sampleBy(col, fractions, seed)
