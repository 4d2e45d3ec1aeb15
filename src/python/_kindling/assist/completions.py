"""What could be typed at the cursor."""

import builtins
import keyword
import re
from types import ModuleType
from typing import Any

from _kindling.assist.cursor import Cursor
from _kindling.assist.describe import callee_of, keywords_in
from _kindling.assist.objects import NOTHING, find, is_a, is_missing, load_module, name_of, names_in, submodules
from _kindling.assist.scope import Scope
from _kindling.assist.values import Value, known

_IMPORTED_MODULE = re.compile(r"(?:from\s+|import\s+(?:.*,\s*)?)(?:([\w.]+)\.)?\w*\Z", re.DOTALL)
_IMPORTED_MEMBER = re.compile(r"from\s+([\w.]+)\s+import\s*(?:[\s(]|.*,)\s*\w*\Z", re.DOTALL)
# What follows these is a new name.
_DECLARING = {"def", "class", "as", "for", "lambda"}

# Names by their kind, with the likeliest kind first.
Groups = list[dict[str, str]]


def complete(cursor: Cursor, scope: Scope) -> dict[str, Any]:
    """`typed` is the text before the cursor that a completion replaces."""
    if cursor.open_string is not None:
        typed, groups = cursor.open_string, [dict.fromkeys(_columns_around(cursor, scope), "column")]
        # The string may be an expression, such as a filter's.
        if not any(name.startswith(typed) for name in groups[0]):
            typed = re.split(r"\W", typed)[-1]
    else:
        typed, groups = cursor.word, [] if cursor.is_in_comment else _names(cursor, scope)
    items: dict[str, dict[str, Any]] = {}
    for rank, group in enumerate(groups):
        for name, kind in group.items():
            if kind == "column" or not name.startswith("_") or typed.startswith("_"):
                items.setdefault(name, {"name": name, "kind": kind, "rank": rank})
    return {"typed": typed, "items": list(items.values())}


def _names(cursor: Cursor, scope: Scope) -> Groups:
    if found := _IMPORTED_MEMBER.match(cursor.line):
        module = load_module(found[1])
        return [_members(known(module)), dict.fromkeys(submodules(found[1]), "module")] if module else []
    if found := _IMPORTED_MODULE.match(cursor.line):
        return [dict.fromkeys(submodules(found[1] or ""), "module")]
    if cursor.line.startswith(("from ", "import ")):
        return [{"import": "keyword", "as": "keyword"}]
    preceding = cursor.preceding
    last = preceding[-1] if preceding else None
    if cursor.line.startswith(("%", "!")) or (
        last and (last.text in _DECLARING or (last.kind == "number" and last.end == len(cursor.text)))
    ):
        return []
    if last and last.text == ".":
        owner = scope.value_of(cursor.operand(preceding[:-1]))
        if not owner:
            return []
        has_fields = find(owner.cls, "__getitem__") is not NOTHING
        columns = [name for name in owner.columns if has_fields and name.isidentifier() and not keyword.iskeyword(name)]
        members = _members(owner)
        return [{name: "column" for name in columns if name not in members}, members]
    return [
        _keyword_arguments(cursor, scope) if not last or last.text == "," else {},
        {name: _kind(scope.namespace.get(name, NOTHING)) for name in scope.names()},
        {**{name: _kind(thing) for name, thing in vars(builtins).items()}, **dict.fromkeys(keyword.kwlist, "keyword")},
    ]


def _members(owner: Value) -> dict[str, str]:
    if owner.definition:
        return {}
    found = {name: find(owner.holder, name) for name in names_in(owner.holder)}
    is_module = is_a(owner.thing, ModuleType)
    listed = find(owner.thing, "__all__") if is_module else None
    # A library's module also holds what it has imported for itself.
    if type(listed) is list and find(owner.thing, "__dir__") is find(ModuleType, "__dir__"):
        found = {name: found.get(name, NOTHING) for name in listed} | {
            name: thing
            for name, thing in found.items()
            if is_a(thing, ModuleType) and name_of(thing).startswith(f"{name_of(owner.thing)}.")
        }
    kinds = {
        name: "function" if thing is NOTHING else _kind(thing) for name, thing in found.items() if not is_missing(thing)
    }
    return (
        kinds
        if is_module
        else {name: {"function": "method", "variable": "field"}.get(kind, kind) for name, kind in kinds.items()}
    )


def _kind(thing: object) -> str:
    if is_a(thing, (type, ModuleType)):
        return "class" if is_a(thing, type) else "module"
    return "function" if callable(thing) or is_a(thing, classmethod) else "variable"


def _keyword_arguments(cursor: Cursor, scope: Scope) -> dict[str, str]:
    for called, level in cursor.enclosing()[:1]:
        value = scope.value_of(called) if level.bracket == "(" else None
        if callee := value and callee_of(value):
            given = keywords_in(level)
            unused = (
                callee.parameters[given[:-1].count("") :]
                if not any(each.label.startswith("*") for each in callee.parameters)
                else callee.parameters
            )
            return {f"{each.keyword}=": "parameter" for each in unused if each.keyword and each.keyword not in given}
    return {}


def _columns_around(cursor: Cursor, scope: Scope) -> tuple[str, ...]:
    """Those of the nearest DataFrame that the string is given to, however deeply, as in `df.select(F.col('`."""
    for operand, level in cursor.enclosing():
        value = scope.value_of(operand)
        owner = value and (value.receiver if level.bracket == "(" else value)
        if owner and owner.columns:
            return owner.columns
    return ()
