"""The names that are visible at the cursor, and the values of expressions that use them."""

import ast
import builtins
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any, Self

from _kindling.assist import values
from _kindling.assist.bindings import Binding, bindings_at, bindings_of_cell
from _kindling.assist.cursor import Cursor
from _kindling.assist.objects import NOTHING, find, is_missing, is_ours, load_module, names_in
from _kindling.assist.values import Value

_LITERALS = {
    ast.JoinedStr: str,
    ast.List: list,
    ast.ListComp: list,
    ast.Dict: dict,
    ast.DictComp: dict,
    ast.Tuple: tuple,
    ast.Set: set,
    ast.SetComp: set,
}
# The positions of the arguments by which these methods name new columns.
_NAMING_ARGUMENTS = {
    "withColumn": slice(1),
    "withColumnRenamed": slice(1, 2),
    "alias": slice(None),
    "toDF": slice(None),
    "createDataFrame": slice(1, 2),
}


@dataclass(frozen=True)
class Scope:
    bindings: list[Binding]
    # Only the bindings before this position count.
    end: int
    # Where those of the cell that is being edited start. They are newer than the namespace.
    own_start: int
    namespace: dict[str, Any]

    @classmethod
    def at(cls, cursor: Cursor, above: list[str], namespace: dict[str, Any]) -> Self:
        earlier = [binding for source in above for binding in bindings_of_cell(source)]
        bindings = earlier + bindings_at(cursor)
        return cls(bindings, len(bindings), len(earlier), namespace)

    def names(self) -> set[str]:
        """Without the built-in ones."""
        names = {name for name in self.namespace if type(name) is str and not is_missing(self.namespace[name])}
        for binding in self.bindings:
            names.update(_exported(binding) if binding.name == "*" else [binding.name])
        return names

    def value_of(self, text: str) -> Value | None:
        node = values.parse_expression(text)
        try:
            return node and self._infer(node)
        except RecursionError:
            return None

    def look_up(self, name: str) -> Value | None:
        live = self.namespace.get(name, NOTHING)
        for position in range(self.end - 1, -1 if live is NOTHING else self.own_start - 1, -1):
            binding = self.bindings[position]
            if binding.name == "*" and name in _exported(binding):
                binding = Binding(name, "member", f"{str(binding.source)[:-1]}{name}")
            if binding.name != name:
                continue
            written = replace(self, end=position)._bound(binding)
            if live is NOTHING or binding.how in ("annotation", "unknown", "definition"):
                return written
            if written is None or (written.cls is type(live) and written.thing is NOTHING):
                current = values.known(live)
                return replace(current, columns=_merged(current.columns, written.columns if written else ()))
            return written
        found = vars(builtins).get(name, NOTHING) if live is NOTHING else live
        return None if found is NOTHING else values.known(found)

    def _bound(self, binding: Binding) -> Value | None:
        match binding.how, binding.source:
            case "value", ast.expr() as node:
                return self._infer(node)
            case "item", ast.expr() as node:
                items = self._infer(node)
                return items and items.item
            case "annotation", ast.expr() as node:
                return values.annotated(node, self.look_up, None)
            case "definition", ast.ClassDef() as node:
                return Value(type, definition=node)
            case "definition", (ast.FunctionDef() | ast.AsyncFunctionDef()) as node:
                return Value(
                    FunctionType,
                    definition=node,
                    result=node.returns and values.annotated(node.returns, self.look_up, None),
                )
            case "module", str(name):
                module = load_module(name)
                return module and values.known(module)
            case "member", str(path):
                name, _, member = path.rpartition(".")
                module = load_module(name)
                return module and values.attribute(values.known(module), member)
        return None

    def _infer(self, node: ast.expr) -> Value | None:
        match node:
            case ast.Name(id=name):
                return self.look_up(name)
            case ast.Constant(value=constant):
                return values.known(constant)
            case ast.Attribute(value=owner, attr=name):
                found = self._infer(owner)
                return found and values.attribute(found, name)
            case ast.Call():
                return self._result(node)
            case ast.Subscript(value=owner, slice=index):
                found = self._infer(owner)
                return found and values.subscript(found, index)
            case ast.UnaryOp(operand=operand) | ast.IfExp(body=operand) | ast.NamedExpr(value=operand):
                return self._infer(operand)
            case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
                kinds = (found.cls for found in map(self._infer, (left, right)) if found)
                return next(
                    (Value(cls) for cls in kinds if is_ours(cls) or (cls is str and isinstance(node, ast.BinOp))), None
                )
        return Value(_LITERALS[type(node)]) if type(node) in _LITERALS else None

    def _result(self, node: ast.Call) -> Value | None:
        callee = self._infer(node.func)
        result = callee and values.call(callee)
        if not result or not values.is_frame(result):
            return result
        others = [
            self._infer(arg)
            for arg in node.args[:1]
            if isinstance(node.func, ast.Attribute) and node.func.attr in ("join", "crossJoin")
        ]
        joined = [name for other in others if other for name in other.columns]
        return replace(result, columns=_merged(result.columns, (*joined, *_named_in(node))))


def _merged(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _named_in(node: ast.Call) -> list[str]:
    """The columns that a call and the calls in its arguments name."""
    inner = [part for arg in node.args for part in ast.walk(arg) if isinstance(part, ast.Call)]
    names: list[str] = []
    for each in (node, *inner):
        method = each.func.attr if isinstance(each.func, ast.Attribute) else ""
        # A DataFrame's own alias is no column.
        if method in _NAMING_ARGUMENTS and not (method == "alias" and each is node):
            for arg in each.args[_NAMING_ARGUMENTS[method]]:
                is_schema = method == "createDataFrame" and isinstance(arg, ast.Constant)
                texts = [
                    part.value
                    for part in (arg.elts if isinstance(arg, ast.List | ast.Tuple) else [arg])
                    if isinstance(part, ast.Constant) and isinstance(part.value, str)
                ]
                names += _fields_in(texts[0]) if is_schema and texts else texts
    return names


def _fields_in(schema: str) -> list[str]:
    return [words[0] for part in schema.split(",") if len(words := part.replace(":", " ").split()) > 1]


def _exported(binding: Binding) -> set[str]:
    """What `from module import *` defines."""
    module = load_module(str(binding.source)[:-2])
    if module is None:
        return set()
    listed = find(module, "__all__")
    names = listed if type(listed) is list else [name for name in names_in(module) if not name.startswith("_")]
    return {name for name in names if not is_missing(find(module, name))}
