"""Places in the notebook, as the kernel names them."""

import os
import sys
from types import FrameType
from typing import TypedDict

_PREFIX, _SUFFIX = "<cell ", ">"
_LIBRARIES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, os.path.dirname(os.__file__) + os.sep)


class Site(TypedDict):
    cell: str
    line: int


def file_name_of(cell: str) -> str:
    """The name under which a cell's code is compiled, by which its frames are known on every thread."""
    return f"{_PREFIX}{cell}{_SUFFIX}"


def cell_of(file_name: str) -> str | None:
    return file_name[len(_PREFIX) : -len(_SUFFIX)] if file_name.startswith(_PREFIX) else None


def is_users_file(file_name: str) -> bool:
    """Whether this is a cell or a module of the user's, and not Python's, ours, a package's or generated code."""
    if file_name.startswith("<"):
        return cell_of(file_name) is not None
    return os.path.isabs(file_name) and not file_name.startswith(_LIBRARIES) and "/site-packages/" not in file_name


def current_site() -> Site | None:
    """The innermost line of a cell that is running now."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if cell := cell_of(frame.f_code.co_filename):
            return {"cell": cell, "line": frame.f_lineno}
        frame = frame.f_back
    return None
