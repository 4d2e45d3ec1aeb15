"""The exceptions of PySpark, with its hierarchy."""

from pickle import PicklingError


class PySparkException(Exception):
    """The base of all these errors. `errorClass` is Spark's name for the condition, such as `DIVIDE_BY_ZERO`."""

    def __init__(
        self,
        message: str | None = None,
        errorClass: str | None = None,
        messageParameters: dict[str, str] | None = None,
        contexts: list[object] | None = None,
    ) -> None:
        self._message = message or ""
        self._condition = errorClass
        self._parameters = messageParameters
        self._contexts = contexts or []
        super().__init__(self._message)
        if isinstance(self, AttributeError):
            # The message has its own advice. If this is left unset, Python fills it in and adds a second suggestion.
            self.name = None

    def __str__(self) -> str:
        return self.getMessage()

    def getMessage(self) -> str:
        """The message, after the condition if that is known."""
        return f"[{self._condition}] {self._message}" if self._condition else self._message

    def getCondition(self) -> str | None:
        """Spark's name for what went wrong, where it is known."""
        return self._condition

    def getErrorClass(self) -> str | None:
        """The older name of `getCondition`."""
        return self._condition

    def getMessageParameters(self) -> dict[str, str] | None:
        """The parameters that the error was made with. Kindling's own errors have none."""
        return self._parameters

    def getQueryContext(self) -> list[object]:
        """The contexts that the error was made with. Kindling's own errors give their place in the traceback."""
        return self._contexts

    def getSqlState(self) -> str | None:
        """The SQLSTATE code, which Kindling's errors do not have."""
        return None

    def getBreakingChangeInfo(self) -> None:
        """What a change between versions of Spark has to do with the error, which here is nothing."""


class AnalysisException(PySparkException):
    """A query names what there is not, or its types do not fit."""


class ParseException(AnalysisException):
    """Text is not valid SQL."""


class TempTableAlreadyExistsException(AnalysisException):
    """The name of a temporary view is taken."""


class IllegalArgumentException(PySparkException):
    """An argument or a setting has a value that is not allowed."""


class NumberFormatException(IllegalArgumentException):
    """Text was cast to a number, and is none."""


class ArithmeticException(PySparkException):
    """A number overflowed, or was divided by zero."""


class ArrayIndexOutOfBoundsException(PySparkException):
    """An array has no element at that index."""


class DateTimeException(PySparkException):
    """A date or time is not valid."""


class UnsupportedOperationException(PySparkException):
    """The operation is not possible here."""


class QueryExecutionException(PySparkException):
    """A query could not be run."""


class PythonException(PySparkException):
    """A Python function raised an exception in a task."""


class SparkRuntimeException(PySparkException):
    """A query failed on one of its values."""


class SparkNoSuchElementException(PySparkException):
    """There is no such setting or element."""


class SparkUpgradeException(PySparkException):
    """Versions of Spark disagree about the result."""


class SessionNotSameException(PySparkException):
    """DataFrames of two sessions were combined."""


class StreamingQueryException(PySparkException):
    """A streaming query failed."""


class StreamingPythonRunnerInitializationException(PySparkException):
    """The Python of a streaming query did not start."""


class PickleException(PySparkException):
    """A pickled value could not be read."""


class UnknownException(PySparkException):
    """An error of no other kind."""


class PySparkTypeError(PySparkException, TypeError):
    """A `TypeError` from a call to PySpark."""


class PySparkValueError(PySparkException, ValueError):
    """A `ValueError` from a call to PySpark."""


class PySparkIndexError(PySparkException, IndexError):
    """An `IndexError` from a call to PySpark."""


class PySparkKeyError(PySparkException, KeyError):
    """A `KeyError` from a call to PySpark."""


class PySparkAttributeError(PySparkException, AttributeError):
    """An `AttributeError` from a call to PySpark."""


class PySparkImportError(PySparkException, ImportError):
    """An `ImportError` from a call to PySpark."""


class PySparkRuntimeError(PySparkException, RuntimeError):
    """A `RuntimeError` from a call to PySpark."""


class PySparkAssertionError(PySparkException, AssertionError):
    """An `AssertionError` from a call to PySpark."""


class PySparkNotImplementedError(PySparkException, NotImplementedError):
    """A `NotImplementedError` from a call to PySpark."""


class PySparkPicklingError(PySparkException, PicklingError):
    """A `PicklingError` from a call to PySpark."""


class MissingAttributeError(PySparkNotImplementedError, AttributeError):
    """For a member that Kindling lacks. It is an `AttributeError` too, so that `hasattr` tells the truth."""
