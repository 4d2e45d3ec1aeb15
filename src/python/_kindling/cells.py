"""Runs cells, all in one namespace."""

import ast
import contextlib
import io
import sys

from _kindling import bridge
from _kindling.sites import file_name_of


def run(cell: str, source: str) -> str | None:
    namespace = vars(sys.modules["__main__"])
    if "spark" not in namespace:
        with contextlib.suppress(ImportError):
            from pyspark.sql import SparkSession

            namespace["spark"] = SparkSession.builder.getOrCreate()
            namespace["sc"] = namespace["spark"].sparkContext
    name = file_name_of(cell)
    tree = ast.parse(source, name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            exec(compile(tree, name, "exec"), namespace)
            value = eval(compile(ast.Expression(last.value), name, "eval"), namespace) if last else None
    finally:
        if text := printed.getvalue():
            bridge.call("cell.show", {"kind": "log", "level": "log", "text": text.removesuffix("\n")})
    return None if value is None else repr(value)
