"""Help for the editor: completions, signatures, explanations and syntax errors.

A name means what it is in the live namespace, or else what the cells' text suggests. Nothing is evaluated: attributes
are looked up in dictionaries and calls are followed by their annotations, so none of the user's code runs.
"""

import warnings
from typing import Any

from _kindling.assist.completions import complete
from _kindling.assist.cursor import Cursor
from _kindling.assist.describe import describe, help_for_call
from _kindling.assist.scope import Scope


def answer(request: dict[str, Any], namespace: dict[str, Any]) -> object:
    """`before` is the cell's text up to the cursor, and `above` has the Python cells above it."""
    with warnings.catch_warnings(action="ignore"):
        if request["kind"] == "problems":
            return _syntax_error(request["code"])
        cursor = Cursor(request["before"])
        scope = Scope.at(cursor, request["above"], namespace)
        if request["kind"] == "complete":
            return complete(cursor, scope)
        if request["kind"] == "signature":
            return help_for_call(cursor, scope)
        value = None if cursor.is_in_text else scope.value_of(cursor.operand())
        return value and describe(cursor.word, value)


def _syntax_error(code: str) -> dict[str, Any] | None:
    """Places are lines, with the text before them on that line, since JavaScript counts characters differently."""
    try:
        compile(code, "cell", "exec", dont_inherit=True)
    except SyntaxError as error:
        lines = code.split("\n")

        def place(line: int | None, column: int | None) -> dict[str, Any]:
            line = min(line or 1, len(lines))
            return {"line": line, "before": lines[line - 1][: max(column or 1, 1) - 1]}

        start = place(error.lineno, error.offset)
        has_end = (error.end_offset or 0) > 0
        return {
            "message": error.msg,
            "start": start,
            "end": place(error.end_lineno, error.end_offset) if has_end else start,
        }
    except (RecursionError, MemoryError):
        pass
    return None
