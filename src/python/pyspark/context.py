"""The name that this module had before Spark 4."""

from pyspark.core.context import SparkContext

__all__ = ["SparkContext"]
