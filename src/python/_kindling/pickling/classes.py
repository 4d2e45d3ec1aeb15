"""A class by value. Each has a key, so that an interpreter that has it already uses that one, unchanged."""

import abc
import contextlib
import enum
import os
import pickle
from collections.abc import Generator
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

_keys: WeakKeyDictionary[type, bytes] = WeakKeyDictionary()
_classes: WeakValueDictionary[bytes, type] = WeakValueDictionary()
_unfilled: WeakSet[type] = WeakSet()

_NEEDED_AT_CREATION = ("__module__", "__slots__", "__orig_bases__")
_MADE_ANEW = {"_abc_impl", "__annotate_func__", "__annotations_cache__", "_member_map_", "_value2member_map_"}

# The name, the value, and the arguments that make the object of the type that the enum mixes in.
_Member = tuple[str, Any, tuple[Any, ...]]


def key_of(cls: type) -> bytes:
    if cls not in _keys:
        _remember(cls, os.urandom(16))
    return _keys[cls]


def forget_all() -> None:
    """After a task, so that what it did to a class's variables does not reach the next."""
    _keys.clear()
    _classes.clear()


def class_of(key: bytes, definition: bytes) -> type:
    return _classes[key] if key in _classes else pickle.loads(definition)


def reduce_class(cls: type) -> tuple[Any, ...]:
    own = vars(cls)
    namespace = {name: own[name] for name in _NEEDED_AT_CREATION if name in own} | {"__qualname__": cls.__qualname__}
    attributes = {
        name: value
        for name, value in own.items()
        if name not in _MADE_ANEW and not isinstance(value, (GetSetDescriptorType, MemberDescriptorType))
    }
    if own.get("__annotate_func__"):
        # An annotation may name what the notebook has not defined.
        with contextlib.suppress(NameError):
            attributes["__annotations__"] = cls.__annotations__
    members = dict(cls.__members__) if isinstance(cls, enum.EnumType) else {}
    described = {alias: _describe(member) for alias, member in members.items()}
    state = (attributes, {alias: vars(member) for alias, member in members.items()})
    arguments = (key_of(cls), type(cls), cls.__name__, cls.__bases__, namespace, described)
    return _make_class, arguments, state, None, None, _fill_class


def _describe(member: Any) -> _Member:
    mixed_in = member._member_type_
    return member._name_, member._value_, mixed_in.__getnewargs__(member) if hasattr(mixed_in, "__getnewargs__") else ()


def _remember(cls: type, key: bytes) -> None:
    _keys[cls] = key
    _classes[key] = cls


@contextlib.contextmanager
def _without_hooks(bases: tuple[type, ...]) -> Generator[None]:
    """The notebook's `__init_subclass__` has run once, with arguments that are not kept. What it did is copied."""
    ancestors = {ancestor for base in bases for ancestor in base.__mro__ if ancestor in _keys}
    hooks = {cls: vars(cls)["__init_subclass__"] for cls in ancestors if "__init_subclass__" in vars(cls)}
    for cls in hooks:
        type.__delattr__(cls, "__init_subclass__")
    try:
        yield
    finally:
        for cls, hook in hooks.items():
            type.__setattr__(cls, "__init_subclass__", hook)


def _make_class(
    key: bytes, meta: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any], members: dict[str, _Member]
) -> type:
    if key in _classes:
        return _classes[key]
    # A metaclass's work is in the attributes too. Only that of ABCMeta cannot be copied.
    maker: Any = abc.ABCMeta if issubclass(meta, abc.ABCMeta) else type
    with _without_hooks(bases):
        cls = maker.__new__(meta, name, bases, namespace)
    if issubclass(meta, enum.EnumType):
        _add_members(cls, members)
    _remember(cls, key)
    _unfilled.add(cls)
    return cls


def _add_members(cls: Any, members: dict[str, _Member]) -> None:
    """They must exist before the other attributes, which refer to them by value."""
    mixed_in: Any = next(base for base in cls.__mro__ if not issubclass(base, enum.Enum) and "__new__" in vars(base))
    by_name: dict[str, Any] = {}
    by_value: dict[Any, Any] = {}
    for alias, (name, value, arguments) in members.items():
        member = by_name[alias] = by_name[name] if name in by_name else mixed_in.__new__(cls, *arguments)
        vars(member).update(_name_=name, _value_=value)
        with contextlib.suppress(TypeError):
            by_value.setdefault(value, member)
    for name, value in {"_member_map_": by_name, "_value2member_map_": by_value, "__new__": enum.Enum.__new__}.items():
        type.__setattr__(cls, name, value)


def _fill_class(cls: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    if cls not in _unfilled:
        return
    _unfilled.discard(cls)
    attributes, members = state
    for name, value in attributes.items():
        type.__setattr__(cls, name, value)
    for name, variables in members.items():
        vars(cls._member_map_[name]).update(variables)
