"""The entry points of Spark 1, which old course material still uses."""

from collections.abc import Callable
from typing import Any

from _kindling.frames.arguments import NO_VALUE
from _kindling.missing import lacks
from pyspark.core.context import SparkContext
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.session import SparkSession

__all__ = ["HiveContext", "SQLContext"]


@lacks(
    {
        "readStream streams": "Streams are in TypeScript cells, from spark.readStream.",
        "udtf": "Use a udf that gives an array, and explode it.",
        "createExternalTable": "Use read, and then createOrReplaceTempView or write.saveAsTable.",
        "registerJavaFunction": "There is no JVM. Write the function in Python, and use registerFunction.",
    }
)
class SQLContext:
    """An older face of `SparkSession`."""

    def __init__(self, sparkContext: Any, sparkSession: SparkSession | None = None, jsqlContext: None = None) -> None:
        # Programs also pass a session here, which PySpark happens to accept.
        given = sparkContext if isinstance(sparkContext, SparkSession) else sparkSession
        self.sparkSession = given or SparkSession.builder.getOrCreate()
        self._sc = self.sparkSession.sparkContext

    @classmethod
    def getOrCreate(cls, sc: SparkContext) -> "SQLContext":
        """A context over the running session."""
        return cls(sc)

    def newSession(self) -> "SQLContext":
        """A context with temporary views and settings of its own."""
        return type(self)(self._sc, self.sparkSession.newSession())

    def setConf(self, key: str, value: bool | int | str) -> None:
        """The same as `spark.conf.set`."""
        self.sparkSession.conf.set(key, value)

    def getConf(self, key: str, defaultValue: Any = NO_VALUE) -> str | None:
        """The same as `spark.conf.get`."""
        return self.sparkSession.conf.get(key, defaultValue)

    @property
    def read(self) -> Any:
        """The same as `spark.read`."""
        return self.sparkSession.read

    @property
    def udf(self) -> Any:
        """The same as `spark.udf`."""
        return self.sparkSession.udf

    def registerFunction(self, name: str, f: Callable[..., Any], returnType: Any = None) -> Any:
        """The same as `spark.udf.register`."""
        return self.udf.register(name, f, returnType)

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        """The same as `spark.range`."""
        return self.sparkSession.range(start, end, step, numPartitions)

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> DataFrame:
        """The same as `spark.createDataFrame`."""
        return self.sparkSession.createDataFrame(data, schema, samplingRatio, verifySchema)

    def sql(self, sqlQuery: str) -> DataFrame:
        """The same as `spark.sql`."""
        return self.sparkSession.sql(sqlQuery)

    def table(self, tableName: str) -> DataFrame:
        """The same as `spark.table`."""
        return self.sparkSession.table(tableName)

    def tables(self, dbName: str | None = None) -> DataFrame:
        """A row for each saved table and temporary view."""
        tables = self.sparkSession.catalog.listTables(dbName)
        rows = [(table.database or "", table.name, table.isTemporary) for table in tables]
        return self.createDataFrame(rows, "namespace string, tableName string, isTemporary boolean")

    def tableNames(self, dbName: str | None = None) -> list[str]:
        """The names of the saved tables and temporary views."""
        return [table.name for table in self.sparkSession.catalog.listTables(dbName)]

    def registerDataFrameAsTable(self, df: DataFrame, tableName: str) -> None:
        """The same as `df.createOrReplaceTempView`."""
        df.createOrReplaceTempView(tableName)

    def dropTempTable(self, tableName: str) -> None:
        """The same as `spark.catalog.dropTempView`."""
        self.sparkSession.catalog.dropTempView(tableName)

    def cacheTable(self, tableName: str) -> None:
        """The same as `spark.catalog.cacheTable`."""
        self.sparkSession.catalog.cacheTable(tableName)

    def uncacheTable(self, tableName: str) -> None:
        """The same as `spark.catalog.uncacheTable`."""
        self.sparkSession.catalog.uncacheTable(tableName)

    def clearCache(self) -> None:
        """The same as `spark.catalog.clearCache`."""
        self.sparkSession.catalog.clearCache()


class HiveContext(SQLContext):
    """The same as `SQLContext`, since saved tables here always outlast the program."""

    def __init__(self, sparkContext: Any, sparkSession: SparkSession | None = None, jhiveContext: None = None) -> None:
        super().__init__(sparkContext, sparkSession)

    def refreshTable(self, tableName: str) -> None:
        """The same as `spark.catalog.refreshTable`."""
        self.sparkSession.catalog.refreshTable(tableName)
