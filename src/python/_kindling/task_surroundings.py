"""Puts the user's files, modules and environment around a task, and takes them away after it."""

import contextlib
import importlib
import os
import sys
from collections.abc import Callable, Generator

from _kindling.task_state import FOLDER

_written: dict[str, str] = {}
"""The key of each file in the folder. Files stay there for as long as each task in turn has them."""


def provide_files(keys: dict[str, str], read: Callable[[str], bytes | None], *, is_first: bool) -> None:
    stale = [path for path in _written if path not in keys] if is_first else []
    missing = [path for path, key in keys.items() if _written.get(path) != key]
    for path in stale:
        del _written[path]
        os.remove(os.path.join(FOLDER, path))
    for path in missing:
        target = os.path.join(FOLDER, path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(target, "wb") as file:
            file.write(read(keys[path]) or b"")
        _written[path] = keys[path]
    if stale or missing:
        importlib.invalidate_caches()


@contextlib.contextmanager
def own_modules(archives: list[str]) -> Generator[None]:
    """Each task imports the user's modules anew, so that it finds no variable that another has changed."""
    search_path, loaded = sys.path.copy(), set(sys.modules)
    sys.path += [FOLDER, *(os.path.join(FOLDER, archive) for archive in archives)]
    try:
        yield
    finally:
        own = [name for name in set(sys.modules) - loaded if _location(sys.modules[name]).startswith(FOLDER)]
        for name in own:
            del sys.modules[name]
        sys.path[:] = search_path


@contextlib.contextmanager
def own_environment(variables: dict[str, str]) -> Generator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _location(module: object) -> str:
    variables = getattr(module, "__dict__", {})
    return variables.get("__file__") or next(iter(variables.get("__path__", ())), "")
