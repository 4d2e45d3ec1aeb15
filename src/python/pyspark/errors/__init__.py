"""The exceptions of PySpark."""

from pyspark.errors.exceptions.base import *  # noqa: F403
