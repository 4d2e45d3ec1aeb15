"""Runs cells, all in one namespace. `notebook/kernel/python-language.ts` calls these functions."""

import atexit
import builtins
import contextlib
import importlib
import inspect
import linecache
import os
import sys
import warnings
from typing import Any

from _kindling import display, rich, stopping
from _kindling.files import cells as files
from _kindling.notebook import environment, event_loop, sharing
from _kindling.notebook.compiling import CompiledCell, compile_cell
from _kindling.notebook.namespace import Namespace, Run
from _kindling.notebook.outline import Outline, changed_names, modules_imported_from, public_names
from _kindling.sites import file_name_of

_HARMLESS_PACKAGES = ("pyspark", "kindling", "math", "operator", "itertools", "collections", "datetime", "random")
"""Importing one only defines names, so it may be done to learn those."""

_namespace: Namespace
_is_script = False
_run: Run | None = None


def start(program: dict[str, Any] | None) -> None:
    global _namespace, _is_script

    environment.prepare()
    files.start()
    rich.use_inline_figures()
    _namespace = Namespace()
    _provide_session()
    if program:
        sys.argv[:] = program["argv"]
        if path := program.get("scriptPath"):
            _is_script = True
            _namespace.values["__file__"] = path
            sys.path.insert(0, os.path.dirname(path))


def _provide_session() -> None:
    from _kindling.files.folder import spark_folder
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    # A program may still choose its folder before it asks for Spark.
    spark_folder.cache_clear()
    _namespace.provide(spark=spark, sc=spark.sparkContext)


def outline(cell: str, code: str) -> dict[str, object]:
    """The names that a cell would read and write. Nothing of it is run."""
    with warnings.catch_warnings(action="ignore"):
        compiled = compile_cell(cell, code, shows_result=False)
    found = Outline(compiled.code)
    writes = found.writes | (changed_names(compiled.tree) & found.reads)
    writes_any = not found.reads.isdisjoint({"globals", "exec"})
    for name in modules_imported_from(compiled.tree, only_whole=True):
        if name.partition(".")[0] in _HARMLESS_PACKAGES:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        writes.update(public_names(sys.modules.get(name)))
        writes_any |= name not in sys.modules
    free = found.reads - vars(builtins).keys() - _namespace.provided.keys()
    uses = [[name, sorted(each.reads), sorted(each.assigns)] for name, each in found.defined.items()]
    return {
        "reads": sorted(found.reads),
        "writes": sorted(writes),
        "uses": uses,
        "free": sorted(free),
        "writesAny": writes_any,
    }


def run(request: dict[str, Any]) -> None:
    """`finish` must follow, however this ends."""
    global _run
    cell, source = request["cell"], request["source"]
    name = file_name_of(cell)
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    compiled = compile_cell(cell, request["code"], shows_result=not _is_script)
    if request["isFirst"]:
        # The last pass may have ended by stopping it.
        _provide_session()
    started = Run(_namespace, cell, request["run"], compiled, dict(request["expected"]))
    # A variable of TypeScript's hides none of Python's built-in names, unless Python's own cells did.
    built_in = (vars(builtins).keys() - _namespace.values.keys()) | _namespace.provided.keys()
    foreign = started.outline.reads.intersection(request["foreign"]) - built_in
    started.begin(sharing.borrow(sorted(foreign)), request["isFromTheTop"])
    _run = started
    # Python gives a warning once for each line, and this is the first time for this run.
    _namespace.values.pop("__warningregistry__", None)
    display.begin_cell(cell, compiled.shown)
    try:
        with files.in_folder_left_by(request["above"], cell), files.kept_current():
            stopping.run_stoppably(lambda: _execute(compiled))
    except SystemExit as exit:
        if exit.code is not None and exit.code != 0:
            vars(exit)["_kindling_details_"] = {"exitCode": int(exit.code) if isinstance(exit.code, int) else 1}
            raise


def _execute(compiled: CompiledCell) -> None:
    try:
        result = eval(compiled.code, _namespace.values)
        if compiled.code.co_flags & inspect.CO_COROUTINE:
            event_loop.run(result)
    finally:
        if _is_script:
            atexit._run_exitfuncs()
        else:
            rich.finish_figures()


def finish() -> dict[str, object] | None:
    """What the run did to the namespace, or None if it never began."""
    global _run
    ended, _run = _run, None
    # No cell follows a script.
    return ended.end() if ended and not _is_script else None


def discard(cells: list[str]) -> None:
    _namespace.discard(cells)


def lend(names: list[str]) -> list[object]:
    """For a TypeScript cell, each name's version and what `sharing.lend` says of its value."""
    values = _namespace.values
    return [
        [_namespace.version(name), *(sharing.lend(values[name]) if name in values else [False, None])] for name in names
    ]


def assist(request: dict[str, Any]) -> object:
    return importlib.import_module("_kindling.assist").answer(request, _namespace.values)
