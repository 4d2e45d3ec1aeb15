"""A function by value: its code, its cells, and the global variables that its code names."""

import builtins
import importlib
import sys
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from _kindling import user_modules
from _kindling.notebook import accesses
from _kindling.pickling.names import can_import, names_in

_ATTRIBUTES = ("__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__")


def reduce_function(function: FunctionType, namespaces: dict[int, dict[str, Any]]) -> tuple[Any, ...]:
    """Functions that share their globals here get one of the `namespaces`, and so share them there."""
    source = function.__globals__
    names = names_in(function.__code__)
    attributes = {name: getattr(function, name) for name in _ATTRIBUTES}
    home: str | dict[str, Any] = source.get("__name__", "")
    variables: dict[str, Any] = {}
    if not _is_library(source):
        kept = ("__name__", "__package__", "__file__")
        home = namespaces.setdefault(id(source), {name: source[name] for name in kept if name in source})
        variables = {name: source[name] for name in names.variables if name in source}
        if source.get("__name__") == "__main__":
            for name in variables:
                accesses.note_read(name)
    values = [*variables.values(), *(value for cell in function.__closure__ or () for value in _contents(cell))]
    state = (attributes, variables, _submodules(values, names.words))
    # The state comes after the function exists, so it may refer to the function.
    arguments = (function.__code__, home, function.__name__, function.__closure__)
    return _make_function, arguments, state, None, None, _fill_function


def reduce_cell(cell: CellType) -> tuple[Any, ...]:
    return _make_cell, (), _contents(cell) or None, None, None, _fill_cell


def _is_library(namespace: dict[str, Any]) -> bool:
    """A library's variables are the same in every interpreter."""
    name = namespace.get("__name__", "")
    return can_import(name) and vars(sys.modules[name]) is namespace and not user_modules.is_users(sys.modules[name])


def _contents(cell: CellType) -> tuple[Any, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def _submodules(values: list[Any], words: frozenset[str]) -> list[ModuleType]:
    """Those that code reaches as attributes, as in `xml.dom.minidom`. Importing their package does not load them."""
    found = [value for value in values if isinstance(value, ModuleType)]
    for package in found:
        if "__path__" in vars(package):
            found += filter(None, (sys.modules.get(f"{package.__name__}.{word}") for word in sorted(words)))
    return found


def _make_function(
    code: CodeType, home: str | dict[str, Any], name: str, cells: tuple[CellType, ...] | None
) -> FunctionType:
    namespace = vars(importlib.import_module(home)) if isinstance(home, str) else home
    namespace.setdefault("__builtins__", builtins)
    return FunctionType(code, namespace, name, None, cells)


def _fill_function(function: FunctionType, state: tuple[dict[str, Any], dict[str, Any], object]) -> None:
    attributes, variables, _ = state
    function.__globals__.update(variables)
    for name, value in attributes.items():
        setattr(function, name, value)


def _make_cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, contents: tuple[Any]) -> None:
    [cell.cell_contents] = contents
