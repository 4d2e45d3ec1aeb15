"""The name that this module had before Spark 4."""

from pyspark.core.broadcast import Broadcast

__all__ = ["Broadcast"]
