"""Finds the user's own modules on the driver. Executors see no files, so these go along with each function."""

import functools
import os
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_LIBRARIES = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(os.__file__),
    os.path.join(sys.prefix, "lib", "python"),
)

_others: dict[str, ModuleType] = {}
"""The loaded modules that are not the user's. There are hundreds, and every job would examine them again."""


def is_users(module: ModuleType | None) -> bool:
    return bool(_paths_of(getattr(module, "__spec__", None)))


def sources(imports: Iterable[str]) -> tuple[dict[str, bytes], set[str]]:
    """The files of the user's modules that are loaded or among `imports`, and all the modules that may be imported."""
    pending = [*_loaded(), *(name.partition(".")[0] for name in imports)]
    names: set[str] = set()
    files: dict[str, bytes] = {}
    while pending:
        name = pending.pop()
        if not name or name in names:
            continue
        names.add(name)
        for root in _paths_of(_spec_of(name)) if _may_be_users(name) else ():
            for path in _python_files(root):
                with open(path, "rb") as file:
                    text = files[os.path.relpath(path, os.path.dirname(root))] = file.read()
                pending += _imports_in(text)
    return files, names


def _loaded() -> list[str]:
    unknown = {name: module for name, module in list(sys.modules.items()) if _others.get(name) is not module}
    own = [name for name, module in unknown.items() if _may_be_users(name) and is_users(module)]
    _others.update((name, module) for name, module in unknown.items() if name not in own)
    return own


@functools.lru_cache(maxsize=256)
def _imports_in(source: bytes) -> list[str]:
    # That package imports this module.
    from _kindling.pickling.names import names_in

    try:
        return [name.partition(".")[0] for name in names_in(compile(source, "", "exec")).imports]
    except SyntaxError:
        # Importing it will say so, if anything does import it.
        return []


def _may_be_users(name: str) -> bool:
    return "." not in name and name != "__main__"


def _spec_of(name: str) -> ModuleSpec | None:
    return getattr(sys.modules[name], "__spec__", None) if name in sys.modules else PathFinder.find_spec(name)


def _paths_of(spec: ModuleSpec | None) -> list[str]:
    """A module's file, or a package's folders, unless they are a library's."""
    if spec is None or (spec.origin or "").startswith(_LIBRARIES):
        return []
    paths = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
    return [path for path in paths if not path.startswith(_LIBRARIES)]


def _python_files(root: str) -> list[str]:
    """None for a module in an archive, which travels whole."""
    if os.path.isfile(root):
        return [root]
    return sorted(
        os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names if name.endswith(".py")
    )
