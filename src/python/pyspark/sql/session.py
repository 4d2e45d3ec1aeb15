"""The entry point to DataFrames."""

from typing import Any

from _kindling import bridge
from pyspark.sql.dataframe import DataFrame


class SparkSession:
    """Makes DataFrames, and runs SQL."""

    class Builder:
        def appName(self, name: str) -> "SparkSession.Builder":
            return self

        def master(self, master: str) -> "SparkSession.Builder":
            return self

        def getOrCreate(self) -> "SparkSession":
            return SparkSession()

    builder = Builder()

    @property
    def sparkContext(self) -> Any:
        import pyspark

        return pyspark.SparkContext.getOrCreate() if hasattr(pyspark, "SparkContext") else None

    @property
    def read(self) -> Any:
        from pyspark.sql.readwriter import DataFrameReader

        return DataFrameReader(self)

    @property
    def udf(self) -> Any:
        from pyspark.sql.udf import UDFRegistration

        return UDFRegistration(self)

    def range(self, start: int, end: int | None = None, step: int = 1) -> DataFrame:
        bounds = (0, start) if end is None else (start, end)
        return DataFrame(bridge.call("spark.range", *bounds, step), self)

    def sql(self, sqlQuery: str) -> DataFrame:
        return DataFrame(bridge.call("spark.sql", sqlQuery), self)

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> DataFrame:
        from _kindling import values

        return DataFrame(values.create_frame(self, data, schema, samplingRatio, verifySchema), self)
