"""What is known of an expression, and what follows for its attributes, its items and the result of calling it."""

import ast
import builtins
import contextlib
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import BuiltinFunctionType, CellType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any, cast, get_overloads

import annotationlib

from _kindling.assist.objects import (
    NOTHING,
    find,
    function_of,
    is_a,
    is_our_function,
    is_ours,
    library_class,
    load_module,
    name_of,
)

# Built-in functions have no annotations, and much of an RDD's code works on strings.
_STRING_RESULTS = {
    **dict.fromkeys(["split", "rsplit", "splitlines"], "list[str]"),
    **dict.fromkeys(["strip", "lstrip", "rstrip", "lower", "upper", "title", "replace", "format", "join"], "str"),
}
_SEQUENCES = {"list", "List", "set", "Iterable", "Iterator", "Sequence"}


@dataclass(frozen=True, eq=False)
class Value:
    cls: type
    # The object itself, if it exists.
    thing: Any = NOTHING
    item: "Value | None" = None
    # Of a method: what it was read from.
    receiver: "Value | None" = None
    # Of a DataFrame or of what was made from one: the names that its columns may have.
    columns: tuple[str, ...] = ()
    # Of a function or a class that has not been run.
    definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | None = None
    result: "Value | None" = None

    @property
    def holder(self) -> Any:
        """Where its attributes are."""
        return self.cls if self.thing is NOTHING else self.thing


def known(thing: object) -> Value:
    item = None
    if type(thing) in (list, tuple) and (first := list(thing[:1])) and type(first[0]) not in (list, tuple):  # pyright: ignore[reportIndexIssue]
        item = known(first[0])
    return Value(type(thing), thing, item, columns=_columns_of(thing))


def _columns_of(thing: Any) -> tuple[str, ...]:
    if not is_ours(thing) or is_a(thing, (type, ModuleType)):
        return ()
    with contextlib.suppress(Exception):
        return tuple(thing.__fields__ if is_a(thing, tuple) else thing.columns if name_of(thing) == "DataFrame" else ())
    return ()


def attribute(owner: Value, name: str) -> Value | None:
    found = find(owner.holder, name)
    if is_a(owner.thing, ModuleType):
        return _module_attribute(owner.thing, name, found)
    if found is NOTHING:
        return _absent_attribute(owner, name)
    getter = found.fget if is_a(found, property) else found.func if type(found) is functools.cached_property else None
    if getter is None and is_ours(found) and not is_a(found, type) and is_a(find(type(found), "__get__"), FunctionType):
        getter = find(type(found), "__get__")
    if getter is not None:
        return _returned(getter, owner)
    is_method = is_a(found, (FunctionType, classmethod, MethodDescriptorType))
    return replace(known(found), receiver=owner) if is_method else known(found)


def _module_attribute(module: ModuleType, name: str, found: object) -> Value | None:
    if found is NOTHING and is_ours(module):
        with contextlib.suppress(Exception):
            found = getattr(module, name)
    if found is NOTHING and find(module, "__path__") is not NOTHING:
        found = load_module(f"{name_of(module)}.{name}") or NOTHING
    return None if found is NOTHING else known(found)


def _absent_attribute(owner: Value, name: str) -> Value | None:
    for cls in type.__dict__["__mro__"].__get__(owner.cls) if is_ours(owner.cls) else ():
        if annotation := annotationlib.get_annotations(cls, format=annotationlib.Format.STRING).get(name):
            return annotated(annotation, _names_of(vars(sys.modules[cls.__module__])), owner)
    # The objects of `kindling` make their methods when asked.
    if owner.thing is not NOTHING and is_ours(owner.thing) and not owner.columns:
        with contextlib.suppress(Exception):
            if name in dir(owner.thing) and is_a(found := find(type(owner.thing), "__getattr__"), FunctionType):
                return known(found(owner.thing, name))
    if is_frame(owner):
        return _column() if name in owner.columns or not owner.columns else None
    return _returned(find(owner.cls, "__getattr__"), owner)


def is_frame(value: Value) -> bool:
    return is_ours(value.cls) and name_of(value.cls) == "DataFrame"


def _column() -> Value | None:
    return (cls := library_class("Column")) and Value(cls)


def call(callee: Value) -> Value | None:
    if callee.definition:
        return callee.result
    if is_a(callee.thing, type):
        return Value(callee.thing)
    if callee.receiver and callee.receiver.cls is str and is_a(callee.thing, MethodDescriptorType):
        return annotated(_STRING_RESULTS.get(callee.thing.__name__, ""), _names_of({}), None)
    receiver = known(callee.thing.__self__) if callee.cls is MethodType else callee.receiver
    return _returned(callee.thing, receiver) or _returned(find(callee.cls, "__call__"), callee)


def subscript(owner: Value, index: ast.expr) -> Value | None:
    if is_frame(owner):
        selects_rows = isinstance(index, ast.List | ast.Tuple | ast.Compare | ast.BinOp | ast.Call)
        return replace(owner, thing=NOTHING) if selects_rows else _column()
    if owner.cls is str or (isinstance(index, ast.Slice) and owner.item):
        return replace(owner, thing=NOTHING)
    return owner.item or _returned(find(owner.cls, "__getitem__"), owner)


def signature_of(thing: object) -> inspect.Signature | None:
    """Its annotations are text, so they are not evaluated."""
    function = function_of(thing)
    if is_a(function, FunctionType):
        function = function if is_our_function(function) else _inert_copy(function)
    elif not (is_a(function, (BuiltinFunctionType, MethodDescriptorType)) or is_ours(function)):
        return None
    with contextlib.suppress(Exception):
        return inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    return None


def _inert_copy(function: FunctionType) -> FunctionType:
    """Python evaluates annotations even to give them as text, so the copy's can reach no variable."""

    def isolated(original: FunctionType) -> FunctionType:
        cells = tuple(CellType() for _ in original.__code__.co_freevars)
        return FunctionType(original.__code__, {"__builtins__": {}}, None, original.__defaults__, cells)

    copy = isolated(function)
    copy.__kwdefaults__ = function.__kwdefaults__
    if is_a(annotate := function.__annotate__, FunctionType):
        copy.__annotate__ = isolated(cast(FunctionType, annotate))
    elif annotate is None:
        copy.__annotations__ = {name: text for name, text in function.__annotations__.items() if type(text) is str}
    return copy


def _returned(thing: object, receiver: Value | None) -> Value | None:
    function = function_of(thing)
    overloads = get_overloads(function) if is_a(function, FunctionType) else []
    signature = signature_of(overloads[0] if overloads else function)
    if not signature or signature.return_annotation is signature.empty:
        return None
    names = _names_of(function.__globals__ if is_a(function, FunctionType) else {})
    result = annotated(str(signature.return_annotation), names, receiver)
    if not result or not receiver:
        return result
    if result.item and is_ours(result.item.cls):
        return replace(result, item=replace(result.item, columns=receiver.columns))
    has_columns = is_ours(result.cls) and name_of(result.cls) not in ("Column", "SparkSession", "RDD")
    return replace(result, columns=receiver.columns) if has_columns else result


def _names_of(namespace: dict[str, Any]) -> Callable[[str], Value | None]:
    def look_up(name: str) -> Value | None:
        found = namespace.get(name, vars(builtins).get(name, NOTHING))
        if found is NOTHING:
            found = library_class(name) or (load_module(name) if name in ("pyspark", "kindling") else None)
        return None if found is None else Value(type(found), found)

    return look_up


def annotated(
    annotation: str | ast.expr, look_up: Callable[[str], Value | None], receiver: Value | None
) -> Value | None:
    """A value that has this annotation. Of a union, it is the first kind."""

    def named(node: ast.expr) -> Value | None:
        if isinstance(node, ast.Attribute):
            owner = named(node.value)
            return owner and attribute(owner, node.attr)
        return look_up(node.id) if isinstance(node, ast.Name) else None

    def read(node: ast.expr | None) -> Value | None:
        match node:
            case ast.Constant(value=str(text)):
                return read(parse_expression(text))
            case ast.BinOp(left=left, right=right):
                return read(left) or read(right)
            case ast.Name(id="Self"):
                return receiver and Value(receiver.thing if is_a(receiver.thing, type) else receiver.cls)
            case ast.Subscript(value=ast.Name(id="Optional" | "Union" | "ClassVar"), slice=inner):
                return read(inner.elts[0] if isinstance(inner, ast.Tuple) else inner)
            case ast.Subscript(value=ast.Name(id=name), slice=inner) if name in _SEQUENCES:
                return Value(set if name == "set" else list, item=read(inner))
            case ast.Subscript(value=generic):
                return read(generic)
            case ast.Name(id="Any" | "object") | None:
                return None
        found = named(node)
        # A nested class is named without the class around it.
        if not found and receiver and isinstance(node, ast.Name) and name_of(receiver.cls) == node.id:
            return Value(receiver.cls)
        return Value(found.thing) if found and is_a(found.thing, type) else None

    return read(parse_expression(annotation) if isinstance(annotation, str) else annotation)


def parse_expression(text: str) -> ast.expr | None:
    try:
        return ast.parse(f"({text}\n)", mode="eval").body if text else None
    except (SyntaxError, ValueError, RecursionError):
        return None
