"""Chooses how each object travels."""

import functools
import importlib
import io
import marshal
import pickle
import sys
import types
import typing
import weakref
from collections.abc import Callable
from typing import Any

from _kindling import caching
from _kindling.pickling import classes, functions
from _kindling.pickling.names import can_import, is_found_by_name, names_in

_CachedFunction = type(functools.cache(len))


def _member_of(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _make_module(name: str, variables: dict[str, Any]) -> types.ModuleType:
    module = types.ModuleType(name)
    vars(module).update(variables)
    return module


def _make_cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _make_view(mapping: dict[Any, Any], method: str) -> Any:
    return getattr(mapping, method)()


def _reduce_module(module: types.ModuleType) -> tuple[Any, ...]:
    if module.__name__ == "__main__" or can_import(module.__name__):
        return importlib.import_module, (module.__name__,)
    return _make_module, (
        module.__name__,
        {name: item for name, item in vars(module).items() if name != "__builtins__"},
    )


_REDUCERS: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    types.CodeType: lambda code: (marshal.loads, (marshal.dumps(code),)),
    types.CellType: functions.reduce_cell,
    types.MethodType: lambda method: (types.MethodType, (method.__func__, method.__self__)),
    types.MappingProxyType: lambda proxy: (types.MappingProxyType, (dict(proxy),)),
    property: lambda member: (property, (member.fget, member.fset, member.fdel, member.__doc__)),
    classmethod: lambda member: (classmethod, (member.__func__,)),
    staticmethod: lambda member: (staticmethod, (member.__func__,)),
    weakref.WeakKeyDictionary: lambda weak: (weakref.WeakKeyDictionary, (dict(weak),)),
    type({}.keys()): lambda keys: (_make_view, (dict.fromkeys(keys), "keys")),
    type({}.values()): lambda values: (_make_view, (dict(enumerate(values)), "values")),
    type({}.items()): lambda items: (_make_view, (dict(items), "items")),
}

_REDUCERS_OF_UNNAMED: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    _CachedFunction: lambda cached: (_make_cached, (cached.__wrapped__, cached.cache_parameters())),
    typing.TypeVar: lambda variable: (typing.TypeVar, (variable.__name__,)),
    typing.cast(type, typing.NewType): lambda new: (typing.NewType, (new.__name__, new.__supertype__)),
}

_TYPE_NAMES = {value: name for name, value in vars(types).items() if isinstance(value, type)}

_SINGLETON_MODULES = {"dataclasses", "random", "numpy.random.mtrand"}
"""Their markers are compared by identity. And a copy of their generators would give every task the same numbers."""


class ValuePickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.imports: set[str] = set()
        """The modules that loading and running the pickle may import."""
        self._namespaces: dict[int, dict[str, Any]] = {}

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if kind in _REDUCERS:
            return _REDUCERS[kind](obj)
        if kind is types.FunctionType or kind in _REDUCERS_OF_UNNAMED or isinstance(obj, type):
            return self._reduce_definition(obj)
        if isinstance(obj, types.ModuleType):
            self.imports.add(obj.__name__)
            return _reduce_module(obj)
        if kind.__module__ in _SINGLETON_MODULES:
            for name, value in vars(sys.modules[kind.__module__]).items():
                if value is obj:
                    self.imports.add(kind.__module__)
                    return _member_of, (kind.__module__, name)
        if obj is sys.stdout or obj is sys.stderr:
            return _member_of, ("sys", "stdout")
        return NotImplemented

    def reduce_class(self, cls: type) -> tuple[Any, ...]:
        return classes.reduce_class(cls)

    def _reduce_definition(self, definition: Any) -> Any:
        if is_found_by_name(definition):
            self.imports.add(definition.__module__)
            return NotImplemented
        if isinstance(definition, type):
            if definition in _TYPE_NAMES:
                return _member_of, ("types", _TYPE_NAMES[definition])
            return self.reduce_class(definition)
        if isinstance(definition, types.FunctionType):
            if caching.is_cached(definition):
                return _REDUCERS_OF_UNNAMED[_CachedFunction](definition)
            self.imports |= names_in(definition.__code__).imports
            return functions.reduce_function(definition, self._namespaces)
        return _REDUCERS_OF_UNNAMED[type(definition)](definition)


def dumps(value: object) -> bytes:
    file = io.BytesIO()
    ValuePickler(file).dump(value)
    return file.getvalue()


class RecordEncoder(ValuePickler):
    """Pickles one batch after another. Each can be read alone, yet a class is pickled once, and read once."""

    def __init__(self) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file)
        self._definitions: dict[type, bytes] = {}

    def __call__(self, records: list[Any]) -> bytes:
        self._file.seek(0)
        self._file.truncate()
        self.dump(records)
        self.memo = {}
        return self._file.getvalue()

    def reduce_class(self, cls: type) -> tuple[Any, ...]:
        if cls not in self._definitions:
            self._definitions[cls] = dumps(cls)
        return classes.class_of, (classes.key_of(cls), self._definitions[cls])
