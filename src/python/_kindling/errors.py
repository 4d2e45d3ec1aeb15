"""Turns the kernel's errors into Python's exceptions."""

from typing import Any

# PySpark's class for each condition that a value can cause.
_CLASS_BY_CONDITION = {
    "ARITHMETIC_OVERFLOW": "ArithmeticException",
    "CAST_OVERFLOW": "ArithmeticException",
    "DIVIDE_BY_ZERO": "ArithmeticException",
    "INTERVAL_ARITHMETIC_OVERFLOW": "ArithmeticException",
    "NUMERIC_VALUE_OUT_OF_RANGE": "ArithmeticException",
    "CANNOT_PARSE_TIMESTAMP": "DateTimeException",
    "DATETIME_FIELD_OUT_OF_BOUNDS": "DateTimeException",
    "INVALID_ARRAY_INDEX": "ArrayIndexOutOfBoundsException",
    "UNBOUND_SQL_PARAMETER": "AnalysisException",
}

# Text that cannot be cast raises what Java's parser for the type would.
_CLASS_BY_TARGET_TYPE = {
    "date": "DateTimeException",
    "timestamp": "DateTimeException",
    "timestamp_ntz": "DateTimeException",
    "boolean": "SparkRuntimeException",
}

_CLASS_BY_CATEGORY = {
    "syntax": "ParseException",
    "argument": "IllegalArgumentException",
    "task": "SparkRuntimeException",
}

# JavaScript's own errors are faults of Kindling's, or of a JavaScript function that the query calls.
_CLASS_BY_NAME = {
    "PythonException": "PythonException",
    "OutOfMemoryError": "QueryExecutionException",
    **dict.fromkeys(("Error", "TypeError", "RangeError", "ReferenceError"), "UnknownException"),
}


def from_kernel(error: dict[str, Any]) -> BaseException:
    """The exception keeps the error's details in `_kindling_details_`, for when it goes back to the kernel."""
    # `pyspark` imports the bridge, which imports this module.
    from pyspark import errors

    if error["name"] == "CancelledError":
        return KeyboardInterrupt()
    details = error["details"]
    exception = getattr(errors, _class_name(error["name"], details))(error["message"], details.get("condition"))
    exception._kindling_details_ = details
    return exception


def _class_name(name: str, details: dict[str, Any]) -> str:
    condition = (details.get("condition") or "").partition(".")[0]
    if details.get("traceback"):
        return "PythonException"
    if condition == "CAST_INVALID_INPUT":
        return _CLASS_BY_TARGET_TYPE.get(details["targetType"], "NumberFormatException")
    return (
        _CLASS_BY_NAME.get(name)
        or _CLASS_BY_CONDITION.get(condition)
        or _CLASS_BY_CATEGORY.get(details.get("category", ""), "AnalysisException")
    )
