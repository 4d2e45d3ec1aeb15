"""The name that this module had before Spark 4."""

from pyspark.core.rdd import RDD, PipelinedRDD, portable_hash

__all__ = ["RDD", "PipelinedRDD", "portable_hash"]
