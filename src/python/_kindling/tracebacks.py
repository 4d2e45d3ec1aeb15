"""Turns Python's exceptions into the errors that a cell shows."""

from typing import Any


def to_kernel(error: BaseException) -> dict[str, Any]:
    import traceback

    name = "CancelledError" if isinstance(error, KeyboardInterrupt) else type(error).__name__
    return {"name": name, "message": "".join(traceback.format_exception(error)), "details": {}}
