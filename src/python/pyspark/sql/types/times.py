"""Dates, timestamps and intervals. Python counts as running in UTC, so a naive `datetime` is a time in UTC."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

from pyspark.errors import PySparkNotImplementedError, PySparkRuntimeError
from pyspark.sql.types.atomic import AtomicType
from pyspark.sql.types.base import DataType

_EPOCH = datetime(1970, 1, 1)
_AWARE_EPOCH = _EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class DatetimeType(AtomicType):
    """A date, or a date with a time."""

    def needConversion(self) -> bool:
        return True


class DateType(DatetimeType):
    """A day of the calendar: a `datetime.date`."""

    EPOCH_ORDINAL = _EPOCH.toordinal()

    def toInternal(self, obj: date | None) -> int | None:
        return None if obj is None else obj.toordinal() - self.EPOCH_ORDINAL

    def fromInternal(self, obj: int | None) -> date | None:
        return None if obj is None else date.fromordinal(obj + self.EPOCH_ORDINAL)


class TimestampType(DatetimeType):
    """An instant, to the microsecond: a `datetime.datetime`."""

    def toInternal(self, obj: datetime | None) -> int | None:
        return None if obj is None else (obj - (_EPOCH if obj.utcoffset() is None else _AWARE_EPOCH)) // _MICROSECOND

    def fromInternal(self, obj: int | None) -> datetime | None:
        return None if obj is None else _EPOCH + timedelta(0, 0, obj)


class TimestampNTZType(DatetimeType):
    """What a calendar and a clock show, in no time zone: a naive `datetime.datetime`."""

    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"

    def toInternal(self, obj: datetime | None) -> int | None:
        return None if obj is None else (obj.replace(tzinfo=None) - _EPOCH) // _MICROSECOND

    def fromInternal(self, obj: int | None) -> datetime | None:
        return None if obj is None else _EPOCH + timedelta(0, 0, obj)


class AnsiIntervalType(AtomicType):
    """A length of time, counted in the units from `startField` to `endField`."""

    _units: tuple[str, ...]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if startField is None and endField is None:
            startField, endField = 0, len(self._units) - 1
        elif endField is None:
            endField = startField
        if startField is None or endField is None or not 0 <= startField <= endField < len(self._units):
            units = ", ".join(f"{number} ({unit})" for number, unit in enumerate(self._units))
            raise PySparkRuntimeError(
                f"An interval cannot run from field {startField} to field {endField}. The fields are {units}.",
                "INVALID_INTERVAL_CASTING",
            )
        self.startField = startField
        self.endField = endField

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.startField}, {self.endField})"

    def simpleString(self) -> str:
        start, end = self._units[self.startField], self._units[self.endField]
        return f"interval {start}" if start == end else f"interval {start} to {end}"

    def needConversion(self) -> bool:
        return True


class DayTimeIntervalType(AnsiIntervalType):
    """A length of time, to the microsecond: a `datetime.timedelta`."""

    DAY, HOUR, MINUTE, SECOND = range(4)
    _units = ("day", "hour", "minute", "second")

    def toInternal(self, obj: timedelta | None) -> int | None:
        return None if obj is None else obj // _MICROSECOND

    def fromInternal(self, obj: int | None) -> timedelta | None:
        return None if obj is None else timedelta(0, 0, obj)


class _WithoutPythonValues(DataType):
    def needConversion(self) -> bool:
        return True

    def toInternal(self, obj: Any) -> Any:
        raise self._no_values()

    def fromInternal(self, obj: Any) -> Any:
        raise self._no_values()

    def _no_values(self) -> Exception:
        return PySparkNotImplementedError(
            f"Python has no values of the type {self.simpleString()}. Cast the column to a string first.",
            "NOT_IMPLEMENTED",
        )


class YearMonthIntervalType(_WithoutPythonValues, AnsiIntervalType):
    """A number of years and months."""

    YEAR, MONTH = range(2)
    _units = ("year", "month")


class CalendarIntervalType(_WithoutPythonValues):
    """A number of months, of days and of microseconds."""

    @classmethod
    def typeName(cls) -> str:
        return "interval"
