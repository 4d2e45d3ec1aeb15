"""The functions of times whose arguments do not go to the engine's function one for one."""

from _kindling import missing
from _kindling.columns import call, named, operand
from pyspark.errors import PySparkValueError
from pyspark.sql.column import Column

_Part = Column | str | None


def unix_timestamp(timestamp: _Part = None, format: str = "yyyy-MM-dd HH:mm:ss") -> Column:
    """The seconds since 1970 of a time, or of text in this format. With no arguments, those of now."""
    if timestamp is None:
        return Column(call("unix_timestamp"))
    return Column(call("unix_timestamp", named(timestamp, "timestamp"), operand(format)))


def convert_timezone(sourceTz: Column | None, targetTz: Column, sourceTs: Column | str) -> Column:
    """What the clock shows in one zone when it shows this in another. `None` is the session's zone."""
    zones = [targetTz] if sourceTz is None else [sourceTz, targetTz]
    return Column(call("convert_timezone", *map(named, zones), named(sourceTs, "sourceTs")))


def window(
    timeColumn: Column | str, windowDuration: str, slideDuration: str | None = None, startTime: str | None = None
) -> Column:
    """The `start` and `end` of each window that holds the time, as in `window("time", "1 hour", "15 minutes")`."""
    durations = (windowDuration, slideDuration or windowDuration, startTime or "0 second")
    return Column(call("window", named(timeColumn, "timeColumn"), *map(operand, durations)))


def make_timestamp(
    years: _Part = None,
    months: _Part = None,
    days: _Part = None,
    hours: _Part = None,
    mins: _Part = None,
    secs: _Part = None,
    timezone: _Part = None,
    date: _Part = None,
    time: _Part = None,
) -> Column:
    """A timestamp from its six parts."""
    return _timestamp("make_timestamp", [years, months, days, hours, mins, secs], timezone, date, time)


def try_make_timestamp(
    years: _Part = None,
    months: _Part = None,
    days: _Part = None,
    hours: _Part = None,
    mins: _Part = None,
    secs: _Part = None,
    timezone: _Part = None,
    date: _Part = None,
    time: _Part = None,
) -> Column:
    """Like `make_timestamp`, with null where there is no such time."""
    return _timestamp("try_make_timestamp", [years, months, days, hours, mins, secs], timezone, date, time)


def make_timestamp_ntz(
    years: _Part = None,
    months: _Part = None,
    days: _Part = None,
    hours: _Part = None,
    mins: _Part = None,
    secs: _Part = None,
    date: _Part = None,
    time: _Part = None,
) -> Column:
    """A timestamp with no zone, from its six parts."""
    return _timestamp("make_timestamp_ntz", [years, months, days, hours, mins, secs], None, date, time)


def try_make_timestamp_ntz(
    years: _Part = None,
    months: _Part = None,
    days: _Part = None,
    hours: _Part = None,
    mins: _Part = None,
    secs: _Part = None,
    date: _Part = None,
    time: _Part = None,
) -> Column:
    """Like `make_timestamp_ntz`, with null where there is no such time."""
    return _timestamp("try_make_timestamp_ntz", [years, months, days, hours, mins, secs], None, date, time)


def _timestamp(name: str, parts: list[_Part], zone: _Part, date: _Part, time: _Part) -> Column:
    if (date is not None or time is not None) and any(part is not None for part in parts):
        raise PySparkValueError(
            f"{name} takes either the six parts or a date and a time, and not both.",
            errorClass="CANNOT_SET_TOGETHER",
        )
    if date is not None or time is not None:
        raise missing.unsupported(f"{name} of a date and a time of day", "Give the six parts, from years to secs.")
    return Column(call(name, *map(named, parts if zone is None else [*parts, zone])))
