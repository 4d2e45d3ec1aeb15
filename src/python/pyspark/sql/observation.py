"""Aggregates that are attached to a DataFrame."""

from typing import TYPE_CHECKING, Any

from pyspark.errors import PySparkAssertionError

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame

__all__ = ["Observation"]


class Observation:
    """Holds the aggregates that are given to `DataFrame.observe`."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._aggregates: DataFrame | None = None
        self._values: dict[str, Any] | None = None

    def _attach(self, aggregates: "DataFrame") -> None:
        if self._aggregates is not None:
            raise PySparkAssertionError("An Observation is for one DataFrame. Make another.", "REUSE_OBSERVATION")
        self._aggregates = aggregates

    @property
    def get(self) -> dict[str, Any]:
        """The aggregates by name. The first use runs a job of its own, over all the observed rows."""
        if self._aggregates is None:
            raise PySparkAssertionError("Give the Observation to df.observe first.", "NO_OBSERVE_BEFORE_GET")
        if self._values is None:
            self._values = self._aggregates.collect()[0].asDict()
        return self._values
