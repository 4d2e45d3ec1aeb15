"""Describes an exception in a task for the kernel."""

from typing import Any

from _kindling import tracebacks

_OUT_OF_MEMORY = "Python ran out of memory in this task. Ask for more partitions, or hold less of one at a time."


def describe(error: BaseException) -> dict[str, Any]:
    described = tracebacks.to_kernel(error)
    if isinstance(error, KeyboardInterrupt):
        return described
    name = type(error).__name__
    lines = [f"{name}: {described['message'] or (_OUT_OF_MEMORY if isinstance(error, MemoryError) else '')}"]
    details = described["details"]
    # A step notes itself on the exception, since one that was given a built-in function has no frame of the user's.
    if step := getattr(error, "_kindling_step_", None):
        text, site = step
        lines.append(text)
        details["site"] = details.get("site") or site
    details = {key: value for key, value in details.items() if value is not None}
    return {"name": "PythonException", "message": "\n".join(lines), "details": details}
