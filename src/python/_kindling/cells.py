"""Runs cells, all in one namespace. The kernel calls these functions."""

import ast
import builtins
import importlib
import io
import linecache
import os
import sys
from typing import Any

from _kindling import display, rich, stopping
from _kindling.sites import file_name_of

_namespace = vars(sys.modules["__main__"])
_is_script = False


def start(program: dict[str, Any] | None) -> None:
    global _is_script
    from pyspark.sql import SparkSession

    # Unbuffered, so that text with no line break shows at once, and in order with other outputs.
    sys.stdout = io.TextIOWrapper(io.FileIO(1, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
    sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
    rich.use_inline_figures()
    vars(builtins)["display"] = display.display
    _namespace["spark"] = SparkSession.builder.getOrCreate()
    _namespace["sc"] = _namespace["spark"].sparkContext
    if program:
        sys.argv[:] = program["argv"]
        if path := program.get("scriptPath"):
            _is_script = True
            _namespace["__file__"] = path
            sys.path.insert(0, os.path.dirname(path))


def run(cell: str, source: str) -> None:
    name = file_name_of(cell)
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    tree = ast.parse(source, name)
    last = tree.body[-1] if tree.body and not _is_script else None

    def execute() -> None:
        if not isinstance(last, ast.Expr):
            return exec(compile(tree, name, "exec"), _namespace)
        exec(compile(ast.Module(tree.body[:-1], []), name, "exec"), _namespace)
        value = eval(compile(ast.Expression(last.value), name, "eval"), _namespace)
        if value is not None:
            display.display(value)

    def execute_and_show_figures() -> None:
        try:
            execute()
        finally:
            if not _is_script:
                rich.finish_figures()

    try:
        stopping.run_stoppably(execute_and_show_figures)
    except SystemExit as exit:
        if exit.code:
            vars(exit)["_kindling_details_"] = {"exitCode": exit.code if isinstance(exit.code, int) else 1}
            raise


def assist(request: dict[str, Any]) -> object:
    return importlib.import_module("_kindling.assist").answer(request, _namespace)
