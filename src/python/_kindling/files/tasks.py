"""Executors have only the files of `sc.addFile`, so a task that opens another is told what to use."""

import builtins
import io
import os
from typing import Any

from _kindling.missing import unsupported
from _kindling.task_state import FOLDER

_PYTHONS_OWN = ("/lib/", "/dev/", "/proc/")
_open = io.open


def _open_in_task(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    if isinstance(file, int) or os.path.abspath(os.fsdecode(file)).startswith(_PYTHONS_OWN):
        return _open(file, mode, *args, **kwargs)
    # On Spark, an added file is in a task's working folder too.
    added = os.path.normpath(os.path.join(FOLDER, os.fsdecode(file)))
    if set(mode) <= set("rbt") and os.path.isfile(added):
        return _open(added, mode, *args, **kwargs)
    raise unsupported(
        f'open() inside a task, which was asked for "{os.fsdecode(file)}"',
        "To read it there, first call sc.addFile with its name, or hand its content to sc.broadcast. "
        "Write with saveAsTextFile or df.write.",
    )


def refuse_files() -> None:
    """Call it once on an executor."""
    builtins.open = io.open = _open_in_task
