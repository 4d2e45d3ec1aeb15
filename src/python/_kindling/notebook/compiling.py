"""Compiles a cell whose magics `notebook/python/magics.ts` has translated."""

import ast
from types import CodeType
from typing import NamedTuple

from _kindling.sites import file_name_of

_PRIMARY = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)


class CompiledCell(NamedTuple):
    code: CodeType
    tree: ast.Module
    shown: dict[int, str]
    """By line, an expression for the value that is shown there, which still gives that value in a cell below."""


def compile_cell(cell: str, text: str, shows_result: bool) -> CompiledCell:
    name = file_name_of(cell)
    tree = ast.parse(text, name)
    body = _nest_under_magics(tree)
    shown = _displayed(text, body)
    while body and _is_timed(last := body[-1]):
        assert isinstance(last, ast.With)
        body = last.body
    if shows_result and body and isinstance(last := body[-1], ast.Expr) and not _ends_in_semicolon(text, last):
        shown.setdefault(last.lineno, _operand(text, last.value))
        # Shown from the cell's own line, which the jobs and errors of showing it then carry.
        place = {"lineno": last.lineno, "end_lineno": last.lineno, "col_offset": 0, "end_col_offset": 0}
        show = ast.Attribute(ast.Name("__magics__", ast.Load(), **place), "show_result", ast.Load(), **place)
        last.value = ast.Call(show, [last.value], [], **place)
    code = compile(tree, name, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return CompiledCell(code, tree, shown)


def _nest_under_magics(tree: ast.Module) -> list[ast.stmt]:
    """Puts the rest of the cell in place of `__rest__`, and gives the statements that the user wrote."""
    body = tree.body
    while body:
        match body[0]:
            case ast.With(body=[ast.Expr(ast.Name("__rest__"))]) | ast.For(body=[ast.Expr(ast.Name("__rest__"))]):
                wrapper, rest = body[0], body[1:]
                wrapper.body = rest or [ast.copy_location(ast.Pass(), wrapper)]
                del body[1:]
                if isinstance(wrapper, ast.For):
                    return []
                body = wrapper.body
            case _:
                break
    return body


def _is_timed(statement: ast.stmt) -> bool:
    match statement:
        case ast.With(items=[ast.withitem(ast.Call(ast.Attribute(ast.Name("__magics__"))))]):
            return True
    return False


def _ends_in_semicolon(text: str, last: ast.stmt) -> bool:
    line = text.split("\n")[(last.end_lineno or 1) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")


def _operand(text: str, value: ast.expr) -> str:
    written = ast.get_source_segment(text, value) or ast.unparse(value)
    return written if isinstance(value, _PRIMARY) and "\n" not in written else f"({written})"


def _displayed(text: str, body: list[ast.stmt]) -> dict[int, str]:
    shown: dict[int, str] = {}
    assigned_later: set[str] = set()
    lines = [statement.lineno for statement in body]
    for statement in reversed(body):
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        match statement:
            case ast.Expr(ast.Call(ast.Name("display"), [value], [])):
                is_kept = assigned_later.isdisjoint(name.id for name in names)
                is_plain = not isinstance(value, ast.Starred) and lines.count(statement.lineno) == 1
                shown[statement.lineno] = _operand(text, value) if is_kept and is_plain else ""
        assigned_later.update(name.id for name in names if not isinstance(name.ctx, ast.Load))
    return shown
