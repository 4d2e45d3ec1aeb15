"""What a cell's code says of the global names that it uses, before it runs.

The compiler has settled which names are global, and in what order they are used, so this reads its instructions.
"""

import ast
import dis
import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from types import CodeType
from typing import NamedTuple

LOADS = frozenset({"LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"})
STORES = frozenset({"STORE_NAME", "STORE_GLOBAL"})
DELETES = frozenset({"DELETE_NAME", "DELETE_GLOBAL"})

DYNAMIC = frozenset({"globals", "locals", "vars", "eval", "exec"})
"""The functions by which code uses names that its instructions do not show."""

_MUTATORS = frozenset(
    "add append appendleft clear difference_update discard extend extendleft fill fit insert intersection_update pop "
    "popitem popleft put remove reverse rotate setdefault sort update".split()
)


class Uses(NamedTuple):
    """The globals that some code reads and assigns."""

    reads: frozenset[str] = frozenset()
    assigns: frozenset[str] = frozenset()


def merged(all_uses: Iterable[Uses]) -> Uses:
    listed = list(all_uses)
    return Uses(frozenset().union(*(u.reads for u in listed)), frozenset().union(*(u.assigns for u in listed)))


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@functools.lru_cache(maxsize=1024)
def uses_of(function: CodeType) -> Uses:
    steps = [(step.opname, step.argval) for code in nested_code(function) for step in dis.get_instructions(code)]
    return Uses(
        frozenset(name for operation, name in steps if operation in LOADS),
        frozenset(name for operation, name in steps if operation in ("STORE_GLOBAL", "DELETE_GLOBAL")),
    )


class Outline:
    """`reads` has the names that are used before they are assigned, as if every branch were taken.

    A function uses its globals where its name is used, and not where it is defined. `earlier` gives the uses of the
    functions behind a name from another cell.
    """

    def __init__(self, code: CodeType, earlier: Callable[[str], Uses] = lambda name: Uses()) -> None:
        self.reads: set[str] = set()
        self.writes: set[str] = set()
        self.used: set[str] = set()
        self._earlier = earlier
        self.defined: dict[str, Uses] = {}
        self._read_block(code, self.writes)
        if self.used & DYNAMIC:
            texts = [text for each in nested_code(code) for text in each.co_consts if isinstance(text, str)]
            words = ("".join(word) for text in texts for _, word in itertools.groupby(text, _is_in_name))
            self.reads.update(word for word in words if word.isidentifier() and word not in self.writes)

    def _read_block(self, code: CodeType, assigned: set[str]) -> None:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for index, step in enumerate(steps):
            name = step.argval
            if step.opname in LOADS or step.opname in DELETES:
                if assigned is self.writes or name not in assigned:
                    self._use(name)
            if step.opname in STORES or step.opname in DELETES:
                assigned.add(name)
            elif isinstance(name, CodeType):
                stored = [after.argval for after in steps[index + 1 : index + 3] if after.opname in STORES]
                self._define(name, stored[0] if stored else name.co_name, is_global=assigned is self.writes)

    def _define(self, code: CodeType, name: str, is_global: bool) -> None:
        is_class = not code.co_flags & inspect.CO_OPTIMIZED
        if is_class:
            self._read_block(code, set())
        if not name.isidentifier():
            self._follow(uses_of(code))
        elif is_global:
            bodies = [each for each in code.co_consts if isinstance(each, CodeType)] if is_class else [code]
            self.defined[name] = merged(map(uses_of, bodies))
            self.used.discard(name)

    def _use(self, name: str) -> None:
        if name in self.used:
            return
        self.used.add(name)
        if name not in self.writes:
            self.reads.add(name)
        self._follow(self.defined.get(name, Uses()) if name in self.writes else self._earlier(name))

    def _follow(self, uses: Uses) -> None:
        for name in uses.reads:
            self._use(name)
        self.writes.update(uses.assigns)


def _is_in_name(character: str) -> bool:
    return character.isalnum() or character == "_"


def modules_imported_from(tree: ast.Module, only_whole: bool = False) -> list[str]:
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return [node.module for node in imports if node.module and (node.names[0].name == "*" or not only_whole)]


def public_names(module: object) -> list[str]:
    """What `import *` binds."""
    members: dict[str, object] = getattr(module, "__dict__", {})
    listed = members.get("__all__")
    return list(listed) if isinstance(listed, (list, tuple)) else [name for name in members if name[0] != "_"]


def changed_names(tree: ast.Module) -> set[str]:
    """The names whose objects the cell appears to change in place."""
    targets: list[ast.expr] = []
    pending: list[ast.AST] = [tree]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                continue
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                targets.append(node)
            # A DataFrame's `sort` takes columns, and changes nothing.
            case ast.Expr(ast.Call(ast.Attribute(owner, name), args)) if name in _MUTATORS:
                targets.extend([] if name == "sort" and args else [owner])
            case ast.Call(ast.Attribute(owner), _, keywords) if any(word.arg == "inplace" for word in keywords):
                targets.append(owner)
        pending.extend(ast.iter_child_nodes(node))
    return {name for target in targets if (name := _root_of(target))}


def _root_of(target: ast.expr) -> str | None:
    while isinstance(target, (ast.Subscript, ast.Attribute)):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None
