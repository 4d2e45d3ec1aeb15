"""Signatures and docstrings, as the editor shows them."""

import ast
import inspect
import re
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from _kindling.assist.cursor import Cursor, Level
from _kindling.assist.objects import NOTHING, find, function_of, is_a, name_of
from _kindling.assist.scope import Scope
from _kindling.assist.values import Value, signature_of

_MAX_DOCUMENTATION = 1500
_MAX_COLUMNS = 40
_PLAIN_TYPES = (type(None), bool, int, float, str, bytes)


class Parameter(NamedTuple):
    label: str
    # Empty if it cannot be given by name.
    keyword: str
    is_positional: bool


class Callee(NamedTuple):
    parameters: list[Parameter]
    returns: str


def callee_of(value: Value) -> Callee | None:
    if isinstance(value.definition, ast.FunctionDef | ast.AsyncFunctionDef):
        return _written(value.definition)
    thing = value.thing
    if is_a(thing, type):
        initializer = find(thing, "__init__")
        signature, is_bound = (
            signature_of(initializer if is_a(initializer, FunctionType) else find(thing, "__new__")),
            True,
        )
    elif signature := signature_of(thing) if thing is not NOTHING else None:
        is_bound = value.cls in (MethodType, classmethod) or (
            value.receiver is not None and not is_a(value.receiver.thing, type)
        )
    else:
        signature, is_bound = signature_of(find(value.cls, "__call__")), True
    if not signature:
        return None
    returns = "" if is_a(thing, type) else _annotation(signature.return_annotation)
    return Callee([_parameter(each) for each in list(signature.parameters.values())[is_bound:]], returns)


def _annotation(annotation: object) -> str:
    """Without quotes, and without the modules of its classes."""
    return re.sub(r"""\b[a-z_]\w*\.|^['"]|['"]$""", "", annotation) if type(annotation) is str else ""


def _label(name: str, annotation: str, default: str) -> str:
    return name + (annotation and f": {annotation}") + (default and (f" = {default}" if annotation else f"={default}"))


def _parameter(parameter: inspect.Parameter) -> Parameter:
    kind, default = parameter.kind, parameter.default
    stars = "*" if kind is parameter.VAR_POSITIONAL else "**" if kind is parameter.VAR_KEYWORD else ""
    # Any other value's `repr` may be the user's code.
    shown = "" if default is parameter.empty else repr(default) if type(default) in _PLAIN_TYPES else "..."
    keyword = "" if stars or kind is parameter.POSITIONAL_ONLY else parameter.name
    return Parameter(
        _label(stars + parameter.name, _annotation(parameter.annotation), shown), keyword, kind < parameter.KEYWORD_ONLY
    )


def _written(definition: ast.FunctionDef | ast.AsyncFunctionDef) -> Callee:
    def text(node: ast.expr | None) -> str:
        return ast.unparse(node) if node else ""

    args = definition.args
    positional = args.posonlyargs + args.args
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    declared = [
        *(("", arg, default, True) for arg, default in zip(positional, defaults, strict=True)),
        ("*", args.vararg, None, True),
        *(("", arg, default, False) for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True)),
        ("**", args.kwarg, None, False),
    ]
    parameters = [
        Parameter(
            _label(stars + arg.arg, text(arg.annotation), text(default)),
            "" if stars or arg in args.posonlyargs else arg.arg,
            is_positional,
        )
        for stars, arg, default, is_positional in declared
        if arg
    ]
    return Callee(parameters, text(definition.returns))


def _documentation(value: Value) -> str:
    if value.definition:
        return ast.get_docstring(value.definition) or ""
    thing = function_of(value.holder)
    if is_a(thing, FunctionType) or (type(thing).__module__ == "builtins" and callable(thing)):
        text = thing.__doc__
    else:
        text = None if value.cls in (*_PLAIN_TYPES, list, dict, set, tuple) else find(thing, "__doc__")
    return inspect.cleandoc(text)[:_MAX_DOCUMENTATION] if type(text) is str else ""


def _heading(name: str, callee: Callee) -> str:
    return f"{name}({', '.join(each.label for each in callee.parameters)}){callee.returns and f' -> {callee.returns}'}"


def describe(name: str, value: Value) -> dict[str, str]:
    documentation = _documentation(value)
    if is_a(value.thing, ModuleType):
        return {"signature": f"module {name_of(value.thing)}", "documentation": documentation}
    if callee := callee_of(value):
        return {"signature": _heading(name, callee), "documentation": documentation}
    if value.cls is type:
        return {"signature": f"class {name}", "documentation": documentation}
    if value.columns and value.thing is not NOTHING:
        documentation = (
            f"Columns: {', '.join(value.columns[:_MAX_COLUMNS])}{', ...' * (len(value.columns) > _MAX_COLUMNS)}"
        )
    return {"signature": f"{name}: {name_of(value.cls)}", "documentation": documentation}


def keywords_in(level: Level) -> list[str]:
    """For each argument so far, its keyword, or else an empty text."""
    keywords, is_in_lambda = [""], False
    for i, token in enumerate(level.tokens):
        if token.text in ("lambda", ":"):
            is_in_lambda = token.text == "lambda"
        elif token.text == "," and not is_in_lambda:
            keywords.append("")
        elif token.text == "=" and i > 0 and not is_in_lambda:
            keywords[-1] = level.tokens[i - 1].text
    return keywords


def help_for_call(cursor: Cursor, scope: Scope) -> dict[str, Any] | None:
    called, level = next(
        ((text, level) for text, level in cursor.enclosing() if text and level.bracket == "("), ("", None)
    )
    value = scope.value_of(called)
    callee = value and callee_of(value)
    if not value or not callee or not level or cursor.is_in_comment:
        return None
    name = re.split(r"\W+", called)[-1]
    spans, start = [], len(name) + 1
    for parameter in callee.parameters:
        spans.append([start, start + len(parameter.label)])
        start += len(parameter.label) + 2
    active = _active(callee.parameters, keywords_in(level))
    return {
        "label": _heading(name, callee),
        "documentation": _documentation(value),
        "parameters": spans,
        "active": active,
    }


def _active(parameters: list[Parameter], keywords: list[str]) -> int:
    """The position of the parameter that takes the last argument, or -1."""
    for i, (label, keyword, is_positional) in enumerate(parameters):
        if keywords[-1]:
            takes = keyword == keywords[-1] or label.startswith("**")
        else:
            takes = is_positional and not any(keywords) and (i == len(keywords) - 1 or label.startswith("*"))
        if takes:
            return i
    return -1
