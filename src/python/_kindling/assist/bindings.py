"""Finds where a cell's text gives names their values. Statements are parsed singly, so errors hide little."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from _kindling.assist.cursor import Cursor, Statement

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Binding(NamedTuple):
    # `*` stands for all of a module's names.
    name: str
    how: Literal["value", "item", "annotation", "definition", "module", "member", "unknown"]
    # The expression or definition, the module's name, or `module.member`.
    source: ast.AST | str | None = None


@lru_cache(maxsize=1000)
def bindings_of_cell(source: str) -> list[Binding]:
    return _visible(Cursor(f"{source}\n").statements, 0)


def bindings_at(cursor: Cursor) -> list[Binding]:
    """With the variables of the lambdas and comprehensions in the statement that is being typed."""
    found = _visible(cursor.statements, cursor.indent)
    for level in cursor.levels:
        is_declaring = False
        for token in level.tokens:
            if token.text in ("lambda", "for", ":", "in"):
                is_declaring = token.text in ("lambda", "for")
            elif is_declaring and token.kind == "name" and token.end < len(cursor.text):
                found.append(Binding(token.text, "unknown"))
    return found


def _visible(statements: Sequence[Statement], indent: int) -> list[Binding]:
    """What a statement at `indent` after these sees. A function's or a class's own names end with it."""
    found: list[Binding] = []
    bodies: list[tuple[int, int]] = []

    def leave_bodies(column: int) -> None:
        while bodies and bodies[-1][0] >= column:
            del found[bodies.pop()[1] :]

    for i, (column, text) in enumerate(statements):
        leave_bodies(column)
        following = statements[i + 1].text if i + 1 < len(statements) else ""
        for node in _parse(text, following if following.lstrip("rR").startswith(("'", '"')) else "pass"):
            found.extend(_bound_by(node))
            if isinstance(node, _DEFINITIONS):
                bodies.append((column, len(found)))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                arguments = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
                found.extend(Binding(each.arg, "annotation", each.annotation) for each in arguments)
    leave_bodies(indent)
    return found


@lru_cache(maxsize=1000)
def _parse(text: str, body: str) -> list[ast.stmt]:
    """`body` completes a header. It is the docstring, if there is one."""
    if text.startswith("except"):
        text = f"try: pass\n{text}"
    try:
        return ast.parse(f"{text} {body}" if text.endswith(":") else text).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def _bound_by(node: ast.stmt) -> Iterator[Binding]:
    match node:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _assigned(target, "value", value)
        case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
            yield Binding(name, "annotation", annotation)
        case ast.For(target=target, iter=items):
            yield from _assigned(target, "item", items)
        case ast.With(items=items):
            for item in items:
                if item.optional_vars:
                    yield from _assigned(item.optional_vars, "value", item.context_expr)
        case ast.Try(handlers=[ast.ExceptHandler(name=str(name), type=kind)]):
            yield Binding(name, "annotation", kind)
        case ast.Import(names=aliases):
            for alias in aliases:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                yield Binding(alias.asname or module, "module", module)
        case ast.ImportFrom(module=str(module), names=aliases):
            for alias in aliases:
                yield Binding(alias.asname or alias.name, "member", f"{module}.{alias.name}")
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield Binding(node.name, "definition", node)


def _assigned(target: ast.expr, how: Literal["value", "item"], source: ast.expr) -> Iterator[Binding]:
    if isinstance(target, ast.Name):
        yield Binding(target.id, how, source)
        return
    for part in ast.walk(target):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            # As in `train, test = ratings.randomSplit(...)`.
            yield Binding(part.id, "item" if how == "value" else "unknown", source)
