"""What Python's files need at its start, and before and after each cell."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Iterator

from _kindling import bridge

_OWN_FOLDER = "/lib/"
_module_versions: dict[str, tuple[int, int] | None] = {}
_start_folder = ""
_folders_by_cell: dict[str, str] = {}
"""For the cells whose last run changed the working folder."""


def start() -> None:
    global _start_folder
    places = bridge.call("files.places")
    _start_folder = os.getcwd()
    os.environ.update(HOME=places["home"], TMPDIR=places["temporary"], PWD=places["start"])
    sys.dont_write_bytecode = True
    sys.path_importer_cache.pop("", None)
    if not places["isDisk"]:
        # All notebooks share the browser's files, so one could leave a `json.py` for the others to run.
        sys.path[:] = [*filter(None, sys.path), ""]


@contextlib.contextmanager
def in_folder_left_by(above: list[str], cell: str) -> Iterator[None]:
    """So a second run of `os.chdir("data")` goes to the same folder, and the cells above it find their files."""
    folder = next((_folders_by_cell[other] for other in reversed(above) if other in _folders_by_cell), _start_folder)
    if os.getcwd() != folder:
        os.chdir(folder if os.path.isdir(folder) else _start_folder)
    _folders_by_cell.pop(cell, None)
    try:
        yield
    finally:
        if os.getcwd() != folder:
            _folders_by_cell[cell] = os.getcwd()


@contextlib.contextmanager
def kept_current() -> Iterator[None]:
    """A cell imports the user's modules as they are now, and leaves nothing unwritten, however it ends."""
    for name, path in _user_modules():
        if name in _module_versions and _module_versions[name] != _version_of(path):
            del sys.modules[name], _module_versions[name]
    try:
        yield
    finally:
        if _is_any_file_open():
            _flush_open_files()
        bridge.call("files.flush")
        for name, path in _user_modules():
            if name not in _module_versions:
                _module_versions[name] = _version_of(path)


def _user_modules() -> list[tuple[str, str]]:
    # A lazy module would load if it were asked for its file.
    paths = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in sys.modules.copy().items())
    return [(name, path) for name, path in paths if path and name != "__main__" and not path.startswith(_OWN_FOLDER)]


def _version_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _is_any_file_open() -> bool:
    for descriptor in os.listdir("/proc/self/fd"):
        # That of the listing itself is closed by now.
        with contextlib.suppress(OSError):
            if not os.readlink(f"/proc/self/fd/{descriptor}").startswith((_OWN_FOLDER, "/dev/")):
                return True
    return False


def _flush_open_files() -> None:
    """A notebook has no exit at which Python would do this."""
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    for file in [file for file in gc.get_objects() if type(file) in kinds]:
        # One that is closed or detached refuses with a ValueError.
        with contextlib.suppress(ValueError):
            if file.writable():
                file.flush()
