"""Looks into live objects without running any of their code, unless that is Kindling's own."""

import contextlib
import importlib
import inspect
import os
import pkgutil
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any

from _kindling.missing import MissingMember, StandIn

NOTHING: Any = object()

_LIBRARY = ("pyspark", "kindling")
_LIBRARY_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_STANDARD_FOLDER = os.path.dirname(os.__file__)
# Importing these does something.
_ACTIVE_MODULES = {"antigravity", "this", "idlelib", "turtledemo", "__main__"}


def is_a(thing: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance` would read `__class__`, which may be a property."""
    return issubclass(type(thing), kinds)


def find(thing: object, name: str) -> Any:
    """An attribute as it is stored: a property is not read, and `__getattr__` is not asked."""
    return inspect.getattr_static(thing, name, NOTHING)


def name_of(thing: object) -> str:
    if is_a(thing, type):
        return type.__dict__["__name__"].__get__(thing)
    name = find(thing, "__name__") if is_a(thing, ModuleType) else None
    return name if type(name) is str else name_of(type(thing))


def is_ours(thing: object) -> bool:
    """Whether it is a module, a class or an object of Kindling's library."""
    if is_a(thing, ModuleType):
        module = name_of(thing)
    else:
        module = type.__dict__["__module__"].__get__(thing if is_a(thing, type) else type(thing))
    return type(module) is str and module.partition(".")[0] in (*_LIBRARY, "_kindling")


def is_our_function(function: FunctionType) -> bool:
    return str(function.__module__).partition(".")[0] in (*_LIBRARY, "_kindling")


def is_missing(thing: object) -> bool:
    return is_a(thing, (MissingMember, StandIn))


def names_in(thing: object) -> set[str]:
    if is_ours(thing) and is_a(thing, ModuleType):
        return set(dir(thing))
    classes = type.__dict__["__mro__"].__get__(thing if is_a(thing, type) else type(thing))
    names = {name for each in classes for name in type.__dict__["__dict__"].__get__(each)}
    if is_ours(thing) and not is_a(thing, type):
        with contextlib.suppress(Exception):
            names.update(dir(thing))
    storage = find(type(thing), "__dict__")
    if not is_a(thing, type) and (is_a(thing, ModuleType) or not is_a(storage, (property, FunctionType))):
        with contextlib.suppress(AttributeError):
            names.update(object.__getattribute__(thing, "__dict__"))
    return {name for name in names if type(name) is str}


def function_of(thing: object) -> Any:
    """The function inside a method, a descriptor or a decorator's wrapper."""
    for _ in range(20):
        if type(thing) in (MethodType, staticmethod, classmethod):
            thing = object.__getattribute__(thing, "__func__")
        elif is_a(wrapped := find(thing, "__wrapped__"), FunctionType):
            thing = wrapped
        else:
            break
    return thing


def load_module(name: str) -> ModuleType | None:
    """A module that is loaded already, or one of the library's or Python's own. The user's modules are never run."""
    if name in sys.modules:
        return sys.modules[name]
    parts = name.split(".")
    if parts[0] not in (*_LIBRARY, *sys.stdlib_module_names) or _ACTIVE_MODULES.intersection(parts):
        return None
    # A file of the user's may have the name of a standard module.
    if parts[0] in sys.modules and not str(find(sys.modules[parts[0]], "__file__")).startswith(_folders()):
        return None
    path, sys.path = sys.path, list(_folders())
    try:
        return importlib.import_module(name)
    except Exception:
        return None
    finally:
        sys.path = path


def submodules(name: str) -> set[str]:
    """Of the empty name, these are the top-level modules."""
    if not name:
        loaded = {each for each in list(sys.modules) if "." not in each}
        return {*_LIBRARY, *sys.stdlib_module_names, *loaded} - _ACTIVE_MODULES
    module = load_module(name)
    folders = find(module, "__path__")
    if type(folders) is not list or not all(str(folder).startswith(_folders()) for folder in folders):
        return set()
    return {each.name for each in pkgutil.iter_modules(folders)}


def library_class(name: str) -> type | None:
    """Annotations name classes that their module imports only for a type checker."""
    for module in ("pyspark.sql", "pyspark", "pyspark.sql.types"):
        with contextlib.suppress(Exception):
            if is_a(found := getattr(load_module(module), name), type):
                return found
    loaded = [module for module in list(sys.modules.values()) if is_a(module, ModuleType) and is_ours(module)]
    return next((found for module in loaded if is_a(found := vars(module).get(name), type)), None)


def _folders() -> tuple[str, ...]:
    return _LIBRARY_FOLDER, _STANDARD_FOLDER, os.path.join(_STANDARD_FOLDER, "lib-dynload")
