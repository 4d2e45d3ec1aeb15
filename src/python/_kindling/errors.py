"""Turns the kernel's errors into Python's exceptions."""

from typing import Any


def from_kernel(error: dict[str, Any]) -> BaseException:
    """The exception keeps the error's details in `_kindling_details_`, for when it goes back to the kernel."""
    # `pyspark` imports the bridge, which imports this module.
    from pyspark import errors

    if error["name"] == "CancelledError":
        return KeyboardInterrupt()
    details = error["details"]
    exception: Any = (errors.PythonException if details.get("traceback") else errors.AnalysisException)(error["message"])
    exception._kindling_details_ = details
    return exception
