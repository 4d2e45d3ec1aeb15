"""Resilient distributed datasets."""

from typing import TYPE_CHECKING, Any, TypeVar

from _kindling.missing import lacks
from _kindling.rdds.hashing import portable_hash
from pyspark.core._rdd.base import Base
from pyspark.core._rdd.saving import Saving

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

T = TypeVar("T")

__all__ = ["RDD", "PipelinedRDD", "portable_hash"]


@lacks(
    {
        "pipe": "There are no other programs here. Do the same work in mapPartitions.",
        "barrier": "Tasks do not wait for each other. Use one job for each round.",
        "withResources getResourceProfile": "Every task gets one thread.",
        "collectWithJobGroup": "Use collect.",
        "saveAsHadoopDataset saveAsHadoopFile saveAsNewAPIHadoopDataset saveAsNewAPIHadoopFile saveAsSequenceFile": (
            "Use saveAsTextFile, saveAsPickleFile, or toDF().write."
        ),
    }
)
class RDD(Saving[T]):
    """Python values in partitions. Transformations give a new RDD at once, and actions run a job."""

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> "DataFrame":
        """A DataFrame of the records, as `spark.createDataFrame` makes it."""
        from pyspark.sql import SparkSession

        session: Any = SparkSession.builder.getOrCreate()
        return session.createDataFrame(self, schema, sampleRatio)


class PipelinedRDD(RDD[T]):
    """An RDD that ends in one of Python's steps, which the next is fused with."""


Base._plain_class, Base._pipelined_class = RDD, PipelinedRDD
