"""The entry point to DataFrames."""

from types import TracebackType
from typing import TYPE_CHECKING, Any, ClassVar, Self

from _kindling import bridge, values, wire
from _kindling.columns import literal_handle, wrong_type
from _kindling.frames.arguments import text, whole_number
from _kindling.handles import Handle
from _kindling.missing import lacks
from pyspark.conf import SparkConf
from pyspark.core.context import SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.sql.catalog import Catalog, sql_name
from pyspark.sql.conf import RuntimeConfig, setting_text
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.tvf import TableValuedFunction

if TYPE_CHECKING:
    from pyspark.sql.readwriter import DataFrameReader
    from pyspark.sql.udf import UDFRegistration

__all__ = ["SparkSession"]

_NO_CONNECT = "It is for Spark Connect, and the cluster here is in this process."


class _NewBuilder:
    """Gives a new builder at each use, so that no program's settings stay behind for the next."""

    def __get__(self, instance: object, owner: "type[SparkSession]") -> "SparkSession.Builder":
        return owner.Builder()


@lacks(
    {
        "readStream streams": "Streams are in TypeScript cells, from spark.readStream.",
        "udtf": "Use a udf that gives an array, and explode it.",
        "dataSource": "Read the data in Python, and give it to createDataFrame.",
        "profile": "The timeline under the cell has the time of each task.",
        "addArtifact addArtifacts copyFromLocalToFs": "Add the file to the notebook's files.",
        "addTag removeTag getTags clearTags interruptAll interruptTag interruptOperation": "Stop ends a cell's jobs.",
        "client registerProgressHandler removeProgressHandler clearProgressHandlers": _NO_CONNECT,
        "_jvm _jsc _jsparkSession": "There is no JVM.",
    }
)
class SparkSession:
    """Makes DataFrames, and runs SQL: `spark` in a cell."""

    @lacks({"remote create": f"{_NO_CONNECT} Use getOrCreate."})
    class Builder:
        """Gathers the settings of a session."""

        def __init__(self) -> None:
            self._options: dict[str, str] = {}

        def config(
            self,
            key: str | None = None,
            value: Any = None,
            conf: SparkConf | None = None,
            *,
            map: dict[str, Any] | None = None,
        ) -> Self:
            """Adds one setting, or those of a `SparkConf` or a dict."""
            pairs = conf.getAll() if conf is not None else map.items() if map is not None else [(key, value)]
            self._options.update({text("key", name): setting_text(given) for name, given in pairs})
            return self

        def master(self, master: str) -> Self:
            """Names the cluster. Here that is always the notebook's own."""
            return self.config("spark.master", master)

        def appName(self, name: str) -> Self:
            """Names the application."""
            return self.config("spark.app.name", name)

        def enableHiveSupport(self) -> Self:
            """Asks for tables that outlast the program, as saved tables here always do."""
            return self.config("spark.sql.catalogImplementation", "hive")

        def getOrCreate(self) -> "SparkSession":
            """The running session, or a new one if it was stopped, with these settings."""
            context = SparkContext.getOrCreate(SparkConf().setAll(list(self._options.items())))
            running = SparkSession.getActiveSession()
            if running is None:
                return SparkSession(context, options=self._options)
            running._sc = context
            running._configure(self._options)
            return running

    builder = _NewBuilder()
    _active: ClassVar["SparkSession | None"] = None

    def __init__(
        self, sparkContext: SparkContext, jsparkSession: None = None, options: dict[str, Any] | None = None
    ) -> None:
        self._sc = sparkContext
        self._own: Handle | None = None
        """The views and settings of a session from `newSession`. The others use the notebook's."""
        self._configure(options or {})
        SparkSession._active = self

    def _configure(self, options: dict[str, Any]) -> None:
        """Also takes over the context's settings for SQL, where the session has none of its own."""
        own = dict(bridge.call("frames.settings.all", self._own))
        inherited = {
            key: value for key, value in self._sc.getConf().getAll() if key.startswith("spark.sql.") and key not in own
        }
        for key, value in (inherited | options).items():
            self.conf.set(key, setting_text(value))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.stop()

    @classmethod
    def getActiveSession(cls) -> "SparkSession | None":
        """The running session, or `None` after `stop`."""
        is_running = cls._active is not None and SparkContext._active_spark_context is not None
        return cls._active if is_running else None

    @classmethod
    def active(cls) -> "SparkSession":
        """The running session. It is an error if there is none."""
        if session := cls.getActiveSession():
            return session
        raise PySparkRuntimeError(
            "No session is running. Start one with SparkSession.builder.getOrCreate().", "NO_ACTIVE_OR_DEFAULT_SESSION"
        )

    def newSession(self) -> "SparkSession":
        """A session with temporary views and settings of its own, on the same cluster."""
        session = object.__new__(type(self))
        session._sc = self._sc
        session._own = bridge.call("frames.newSession")
        session._configure({})
        return session

    def stop(self) -> None:
        """Forgets the temporary views, registered functions and settings. `getOrCreate` then starts anew."""
        bridge.call("frames.endSession")
        self._sc.stop()
        SparkSession._active = None

    @property
    def version(self) -> str:
        """The version of Spark whose answers Kindling gives."""
        return self._sc.version

    @property
    def sparkContext(self) -> SparkContext:
        """Makes RDDs, broadcasts and accumulators."""
        return self._sc

    @property
    def conf(self) -> RuntimeConfig:
        """The session's settings, such as its time zone."""
        return RuntimeConfig(self)

    @property
    def catalog(self) -> Catalog:
        """The views, saved tables and functions."""
        return Catalog(self)

    @property
    def tvf(self) -> TableValuedFunction:
        """Functions that give tables, such as `explode`."""
        return TableValuedFunction(self)

    @property
    def read(self) -> "DataFrameReader":
        """Reads files and saved tables."""
        from pyspark.sql.readwriter import DataFrameReader

        return DataFrameReader(self)

    @property
    def udf(self) -> "UDFRegistration":
        """Registers Python functions for SQL."""
        from pyspark.sql.udf import UDFRegistration

        return UDFRegistration(self)

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        """A column `id` of the whole numbers from `start` up to but not including `end`, or from 0 up to `start`."""
        bounds = (0, int(start)) if end is None else (int(start), int(end))
        partitions = wire.UNDEFINED if numPartitions is None else whole_number("numPartitions", numPartitions)
        return DataFrame(bridge.call("spark.range", *bounds, int(step), partitions), self)

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> DataFrame:
        """A DataFrame of a list, an RDD or a DataFrame of pandas. `schema` names the columns, or also types them."""
        return DataFrame(values.create_frame(self, data, schema, samplingRatio, verifySchema), self)

    def sql(self, sqlQuery: str, args: dict[str, Any] | list[Any] | None = None, **kwargs: Any) -> DataFrame:
        """Runs SQL. `args` fills each `:name` or `?`, and keywords fill each `{name}`, also with a DataFrame."""
        query, frames = text("sqlQuery", sqlQuery), []
        if kwargs:
            from _kindling.frames.sql_text import SqlFormatter

            formatter = SqlFormatter()
            query, frames = formatter.format(query, **kwargs), formatter.frames
        if not isinstance(args, dict | list | None):
            raise wrong_type("args", args, "a dict or a list", "INVALID_TYPE")
        named = args.items() if isinstance(args, dict) else enumerate(args or [])
        parameters = [(str(name), literal_handle(value)) for name, value in named]
        request = {"text": query, "parameters": parameters, "frames": frames, "own": self._own}
        handle, is_query = bridge.call("frames.sql", request)
        result = DataFrame(handle, self)
        result._is_local = not is_query
        return result

    def table(self, tableName: str) -> DataFrame:
        """A temporary view or a saved table, as a DataFrame."""
        return DataFrame(bridge.call("frames.table", self._own, sql_name(text("tableName", tableName))), self)
