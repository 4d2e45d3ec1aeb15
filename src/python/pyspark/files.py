"""The name that this module had before Spark 4."""

from pyspark.core.files import SparkFiles

__all__ = ["SparkFiles"]
