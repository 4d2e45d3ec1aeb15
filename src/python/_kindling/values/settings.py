"""The session's settings that change how values are converted."""

from typing import Any, NamedTuple


class PandasSettings(NamedTuple):
    time_zone: str
    uses_arrow: bool
    """There is no Arrow here, but the setting also chooses PySpark's other rules for types and for NaN."""


def pandas_settings(session: Any) -> PandasSettings:
    return PandasSettings(
        session.conf.get("spark.sql.session.timeZone"), is_on(session, "spark.sql.execution.arrow.pyspark.enabled")
    )


def is_on(session: Any, key: str) -> bool:
    return session.conf.get(key, "false").lower() == "true"
