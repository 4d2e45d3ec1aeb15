"""Describes an exception in a task for the kernel."""

import traceback
from typing import Any

from _kindling import tracebacks
from _kindling.task_state import FOLDER

_OUT_OF_MEMORY = (
    "this task needs more memory than an executor's Python may have. Ask for more partitions, or combine values as "
    "they come, with reduceByKey and not groupByKey."
)


def describe(error: BaseException) -> dict[str, Any]:
    # After a MemoryError, there is room to describe it only once the variables of its frames are gone.
    traceback.clear_frames(error.__traceback__)
    described = tracebacks.to_kernel(error)
    if isinstance(error, KeyboardInterrupt):
        return described
    details = described["details"]
    message = _OUT_OF_MEMORY if isinstance(error, MemoryError) else described["message"]
    lines = [": ".join(filter(None, (type(error).__name__, message)))]
    # A step notes itself on the exception, since one that was given a built-in function has no frame of the user's.
    if step := vars(error).get("_kindling_step_"):
        text, site = step
        lines.append(text)
        if site:
            details.setdefault("site", site)
    for frame in details["traceback"]:
        if "file" in frame:
            frame["file"] = frame["file"].removeprefix(f"{FOLDER}/")
    return {"name": "PythonException", "message": "\n".join(lines), "details": details}
