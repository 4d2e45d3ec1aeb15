"""Settings for a new context."""

from collections.abc import Iterable
from typing import Any

from pyspark.errors import PySparkRuntimeError


class SparkConf:
    """Settings as text, for `SparkContext(conf=...)`. Each setter gives the same object back."""

    def __init__(self, loadDefaults: bool = True) -> None:
        self._conf: dict[str, str] = dict(system_properties) if loadDefaults else {}

    def set(self, key: str, value: Any) -> "SparkConf":
        """Sets a key to the text of a value."""
        self._conf[key] = str(value)
        return self

    def setIfMissing(self, key: str, value: Any) -> "SparkConf":
        """Sets a key that has no value yet."""
        return self if key in self._conf else self.set(key, value)

    def setMaster(self, value: str) -> "SparkConf":
        """`local[N]` makes N the default number of partitions."""
        return self.set("spark.master", value)

    def setAppName(self, value: str) -> "SparkConf":
        """Names the application."""
        return self.set("spark.app.name", value)

    def setSparkHome(self, value: str) -> "SparkConf":
        """Says where Spark is installed, which matters only there."""
        return self.set("spark.home", value)

    def setExecutorEnv(
        self, key: str | None = None, value: str | None = None, pairs: Iterable[tuple[str, str]] | None = None
    ) -> "SparkConf":
        """Sets a variable in the `os.environ` of tasks, or several."""
        if key is not None and pairs is None:
            return self.set(f"spark.executorEnv.{key}", value)
        if key is None and pairs is not None:
            return self.setAll((f"spark.executorEnv.{name}", text) for name, text in pairs)
        raise PySparkRuntimeError("setExecutorEnv takes either a key and a value, or pairs.", "KEY_VALUE_PAIR_REQUIRED")

    def setAll(self, pairs: Iterable[tuple[str, Any]]) -> "SparkConf":
        """Sets each key of a list of pairs."""
        for key, value in pairs:
            self.set(key, value)
        return self

    def get(self, key: str, defaultValue: str | None = None) -> str | None:
        """A key's value, or the default."""
        return self._conf.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, str]]:
        """Every key with its value."""
        return list(self._conf.items())

    def contains(self, key: str) -> bool:
        """Whether a key has a value."""
        return key in self._conf

    def toDebugString(self) -> str:
        """A line `key=value` for each setting."""
        return "\n".join(f"{key}={value}" for key, value in sorted(self._conf.items()))


system_properties: dict[str, str] = {}
"""What `SparkContext.setSystemProperty` has set for Spark."""
