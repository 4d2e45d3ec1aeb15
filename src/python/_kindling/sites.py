"""Places in the notebook, as the kernel names them."""

import sys
from types import FrameType
from typing import TypedDict

_PREFIX, _SUFFIX = "<cell ", ">"


class Site(TypedDict):
    cell: str
    line: int


def file_name_of(cell: str) -> str:
    """The name under which a cell's code is compiled, by which its frames are known on every thread."""
    return f"{_PREFIX}{cell}{_SUFFIX}"


def cell_of(file_name: str) -> str | None:
    return file_name[len(_PREFIX) : -len(_SUFFIX)] if file_name.startswith(_PREFIX) else None


def current_site() -> Site | None:
    """The innermost line of a cell that is running now."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if cell := cell_of(frame.f_code.co_filename):
            return {"cell": cell, "line": frame.f_lineno}
        frame = frame.f_back
    return None
