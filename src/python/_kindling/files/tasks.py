"""Executors have no files of their own, so a task that opens one is told what to use."""

import builtins
import io
import os
from typing import Any

from _kindling.missing import unsupported

_PYTHONS_OWN = ("/lib/", "/dev/", "/proc/")
_open = io.open


def _open_in_task(file: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(file, int) or os.path.abspath(os.fsdecode(file)).startswith(_PYTHONS_OWN):
        return _open(file, *args, **kwargs)
    raise unsupported(
        f'open() inside a task, which was asked for "{os.fsdecode(file)}"',
        "Read the file in the cell and hand its content to sc.broadcast, or read it with sc.textFile or spark.read. "
        "Write with saveAsTextFile or df.write.",
    )


def refuse_files() -> None:
    """Call it once on an executor."""
    builtins.open = io.open = _open_in_task
