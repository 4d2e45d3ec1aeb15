"""The names under which programs catch the errors of queries."""

from pyspark.errors.exceptions.base import *  # noqa: F403
from pyspark.errors.exceptions.base import PySparkException

CapturedException = PySparkException
