"""Finds out whether a cell has changed an object, by a shallow copy of every container that a variable leads to."""

import array
import functools
import operator
import random
import sys
import zlib
from collections import deque
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from _kindling.notebook.outline import Uses, merged, uses_of
from _kindling.sites import cell_of, is_users_file

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range})

_MAX_OBJECTS = 20_000
_MAX_VALUES = 500_000
_MAX_DIGESTED_BYTES = 64 * 2**20

_COLLECTIONS = (list, set, deque, tuple, frozenset)


class Snapshot:
    def __init__(self, value: object) -> None:
        self.is_partial = False
        """Whether a change could go unseen, in what is too large or is a library's own."""
        self.is_shared = False
        """Whether a job can change it with no name leading there, as it can an accumulator."""
        self.watched: dict[int, tuple[object, tuple[object, ...], object]] = {}
        self.data: set[int] = set()
        """The ids of what code would ordinarily change, which a function or a DataFrame is not."""
        self._iterators: set[int] = set()
        self._functions: list[FunctionType] = []
        if type(value) not in SCALARS:
            try:
                self._take(value)
            except Exception:
                # An object may refuse to be looked into, in any way that it likes.
                self.is_partial = True
        self.uses: Uses = merged(uses_of(function.__code__) for function in self._functions)

    def changed(self) -> set[int]:
        """The ids of the objects that have changed. An iterator may have, and so counts."""
        return self._iterators | {key for key, watched in self.watched.items() if _has_changed(*watched)}

    def _take(self, root: object) -> None:
        pending, seen, room = [root], {id(root)}, _MAX_VALUES
        for value in pending:
            kind = type(value)
            fits = not issubclass(kind, (dict, *_COLLECTIONS)) or _size_of(value) <= room
            parts = _parts_of(value) if fits else None
            self.is_partial |= parts is None
            self.is_shared |= _is_accumulator(kind)
            if type(value) is FunctionType and cell_of(value.__code__.co_filename):
                self._functions.append(value)
            if parts is None and fits:
                if hasattr(kind, "__next__"):
                    self._iterators.add(id(value))
                inner = _functions_in(value)
            else:
                inner = parts or ()
            if not issubclass(kind, (tuple, frozenset)):
                digest = _digest_of(value)
                self.watched[id(value)] = (value, parts or (), digest)
                if digest is not None or id(value) in self._iterators:
                    self.data.add(id(value))
            room -= len(inner)
            if SCALARS.issuperset(map(type, inner)):
                continue
            for part in inner:
                if type(part) not in SCALARS and id(part) not in seen:
                    if len(pending) == _MAX_OBJECTS:
                        self.is_partial = True
                        break
                    seen.add(id(part))
                    pending.append(part)


def _has_changed(value: object, parts: tuple[object, ...], digest: object) -> bool:
    try:
        if digest != _digest_of(value):
            return True
        now = (_parts_of(value) or ()) if parts else ()
    except Exception:
        return True
    return len(parts) != len(now) or not all(map(operator.is_, parts, now))


@functools.cache
def _is_users_module(name: str) -> bool:
    return name == "__main__" or is_users_file(getattr(sys.modules.get(name), "__file__", None) or "")


def _is_accumulator(kind: type) -> bool:
    return kind.__name__ == "Accumulator" and kind.__module__.startswith("pyspark")


def _base_of(kind: type) -> Any:
    """The built-in container's own methods are used, so that none of the user's code runs."""
    return next((base for base in (dict, *_COLLECTIONS) if issubclass(kind, base)), None)


def _size_of(value: object) -> int:
    return _base_of(type(value)).__len__(value)


def _parts_of(value: Any) -> tuple[object, ...] | None:
    """What the object refers to, or None if that is not known."""
    kind = type(value)
    if kind is dict:
        return (*value, *value.values())
    if kind in _COLLECTIONS:
        return tuple(value)
    if kind is FunctionType:
        if not is_users_file(value.__code__.co_filename):
            return None
        cells = [_contents_of(cell) for cell in value.__closure__ or ()]
        return (value.__code__, value.__defaults__, value.__kwdefaults__, value.__dict__ or None, *cells)
    if kind is MethodType:
        return (value.__self__, value.__func__)
    if kind is functools.partial:
        return (value.func, value.args, value.keywords)
    if kind in (staticmethod, classmethod):
        return (value.__func__,)
    if kind is property:
        return (value.fget, value.fset)
    if issubclass(kind, type):
        # Python itself adds caches to a class, under special names.
        members = vars(value).items() if _is_users_module(value.__module__) else ()
        return (*value.__bases__, *(each for name, each in members if name[:2] != "__" or callable(each)))
    if issubclass(kind, ModuleType):
        return ()
    base = _base_of(kind)
    items = () if base is None else (*dict.keys(value), *dict.values(value)) if base is dict else base.__iter__(value)
    if kind is SimpleNamespace or _is_users_module(kind.__module__):
        return (kind, *items, *_attributes_of(value))
    return None if base is None else tuple(items)


def _contents_of(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _attributes_of(value: object) -> list[object]:
    attributes: list[object] = [object.__getattribute__(value, "__dict__")] if type(value).__dictoffset__ else []
    for owner in type(value).__mro__:
        for slot in vars(owner).values() if "__slots__" in vars(owner) else ():
            if isinstance(slot, MemberDescriptorType):
                try:
                    attributes.append(slot.__get__(value))
                except AttributeError:
                    attributes.append(None)
    return attributes


def _functions_in(value: object) -> tuple[object, ...]:
    """The user's functions that a library's object wraps, as a UDF does."""
    members = object.__getattribute__(value, "__dict__") if type(value).__dictoffset__ else {}
    return tuple(each for each in members.values() if type(each) is FunctionType)


def _digest_of(value: Any) -> object:
    """The state that is not in references to other objects."""
    kind = type(value)
    if kind is dict or kind in _COLLECTIONS:
        return len(value)
    if _base_of(kind):
        return _size_of(value)
    if kind in (bytearray, array.array):
        return zlib.crc32(value)
    if kind is random.Random:
        return hash(value.getstate()[1])
    if _is_accumulator(kind):
        return repr(value.value)
    library = kind.__module__.partition(".")[0]
    if library == "numpy" and kind.__name__ == "ndarray":
        return (value.shape, value.nbytes <= _MAX_DIGESTED_BYTES and zlib.crc32(value.tobytes()))
    if library == "pandas" and kind.__name__ == "DataFrame":
        numbers = [column for _, column in value.items() if str(column.dtype).startswith(("int", "float", "bool"))]
        return (value.shape, repr(list(value.columns)), [_digest_of(column.to_numpy()) for column in numbers])
    return None
