"""The one namespace of all cells, with a version for each name, which changes whenever its value does.

The kernel remembers the versions that each cell left. So it can tell when a cell finds a name otherwise than the cells
above left it, which is when a run from the top might show something else.
"""

import sys
from dataclasses import dataclass
from typing import Any

from _kindling.notebook import accesses
from _kindling.notebook.compiling import CompiledCell
from _kindling.notebook.outline import DYNAMIC, Outline, Uses, changed_names, modules_imported_from, public_names
from _kindling.notebook.snapshots import Snapshot
from _kindling.notebook.versions import is_library, version_of

ABSENT = ""
"""The version of a name that has no value."""

_BORROWED = "borrowed"


@dataclass
class _Variable:
    value: object
    version: str
    snapshot: Snapshot
    uses: Uses
    cell: str | None = None


def _is_followed(name: object) -> bool:
    return isinstance(name, str) and not (name.startswith("__") and name.endswith("__"))


def _variable(name: str, value: object, version: str, cell: str | None = None) -> _Variable:
    # `_` is another name for whatever was shown last, and a change to that is no change to what a cell computes.
    snapshot = Snapshot(None if name == "_" else value)
    return _Variable(value, version, snapshot, snapshot.uses, cell)


class Namespace:
    def __init__(self) -> None:
        self.values: dict[str, Any] = vars(sys.modules["__main__"])
        self.provided: dict[str, _Variable] = {}
        self.variables: dict[str, _Variable] = {}
        self.provide(**{name: value for name, value in self.values.items() if _is_followed(name)})

    def provide(self, **values: object) -> None:
        """Defines names above the first cell."""
        for name, value in values.items():
            self.provided[name] = _variable(name, value, version_of(value, set()) or "provided")
            if self.version(name) in (ABSENT, self.provided[name].version):
                self.put(name, self.provided[name])

    def version(self, name: str) -> str:
        return self.variables[name].version if name in self.variables else ABSENT

    def uses(self, name: str) -> Uses:
        return self.variables[name].uses if name in self.variables else Uses()

    def sharers_of(self, name: str) -> list[str]:
        """The names that lead to any of the data that this one does, with itself. Empty if it leads to none."""
        data = self.variables[name].snapshot.data if name in self.variables else None
        return [other for other, each in self.variables.items() if data & each.snapshot.data] if data else []

    def put(self, name: str, variable: _Variable | None) -> None:
        if variable:
            self.values[name], self.variables[name] = variable.value, variable
        else:
            self.values.pop(name, None)
            self.variables.pop(name, None)

    def discard(self, cells: list[str]) -> None:
        """Removes the values that these cells made or changed last."""
        for name in [name for name, variable in self.variables.items() if variable.cell in cells]:
            self.put(name, self.provided.get(name))


class Run:
    """What one run of a cell does to the namespace. `expected` has the versions that the cells above left."""

    def __init__(
        self, namespace: Namespace, cell: str, number: int, compiled: CompiledCell, expected: dict[str, str]
    ) -> None:
        self._namespace, self._cell, self._version, self._compiled = namespace, cell, f"run {number}", compiled
        self._expected = {name: variable.version for name, variable in namespace.provided.items()} | expected
        self.outline = Outline(compiled.code, namespace.uses)
        self._found: dict[str, str] = {}
        self._written: set[str] = set()
        self._changed_objects: set[int] = set()
        self._set_aside: dict[str, _Variable | None] = {}

    def begin(self, borrowed: dict[str, object], is_from_the_top: bool) -> None:
        """A run from the top does not see the names that no cell above has defined."""
        namespace = self._namespace
        for name, variable in list(namespace.variables.items()) if is_from_the_top else ():
            provided = namespace.provided.get(name)
            expected = self._expected.get(name, ABSENT)
            if variable.version != expected and expected in (ABSENT, provided and provided.version):
                self._replace(name, provided if expected else None)
        for name, value in borrowed.items():
            self._replace(name, _variable(name, value, _BORROWED))
            self._expected[name] = _BORROWED
        accesses.watch(self._compiled.code)
        accesses.listen(self._on_read, self._on_write)

    def end(self) -> dict[str, object]:
        accesses.stop_listening()
        namespace = self._namespace
        changed = self._find_changed()
        imported = self._find_written()
        for name in self._written:
            self._bind(name, imported)
        for name in changed - self._written:
            namespace.variables[name] = _variable(name, namespace.values[name], self._version, self._cell)
        # A change also reaches the other names of the object. Those that only cells below have are not this one's.
        writes = self._written | {name for name in changed if name in self._found}
        for name, variable in self._set_aside.items():
            if name not in writes:
                namespace.put(name, variable)
        uses = {name: namespace.uses(name) for name in writes}
        return {
            # A function that goes to tasks may take its globals along only when a later cell starts a job.
            "reads": sorted(filter(_is_followed, self._found.keys() | self.outline.reads)),
            "displaced": [name for name, found in self._found.items() if found != self._expected.get(name, ABSENT)],
            "writes": sorted(writes),
            "versions": [[name, namespace.version(name)] for name in writes | changed],
            "uses": [[name, sorted(each.reads), sorted(each.assigns)] for name, each in uses.items() if any(each)],
            "sharers": [[name, sharers] for name in writes if (sharers := namespace.sharers_of(name))],
        }

    def _replace(self, name: str, variable: _Variable | None) -> None:
        self._set_aside.setdefault(name, self._namespace.variables.get(name))
        self._namespace.put(name, variable)

    def _on_read(self, name: str) -> None:
        if name not in self._written and _is_followed(name):
            self._found.setdefault(name, self._namespace.version(name))

    def _on_write(self, name: str) -> None:
        if name in self._written or not _is_followed(name):
            return
        self._written.add(name)
        # Let go of at once, so that memory is freed and files are closed when Python would do so.
        variable = self._namespace.variables.pop(name, None)
        if variable and name in self._found:
            self._changed_objects |= variable.snapshot.changed()

    def _find_changed(self) -> set[str]:
        variables = self._namespace.variables
        for name, variable in variables.items():
            if name in self._found or variable.snapshot.is_shared:
                self._changed_objects |= variable.snapshot.changed()
        for name in changed_names(self._compiled.tree) & self._found.keys() & variables.keys():
            if variables[name].snapshot.is_partial:
                self._changed_objects.add(id(variables[name].value))
        objects = self._changed_objects
        changed = {name for name, each in variables.items() if not each.snapshot.watched.keys().isdisjoint(objects)}
        for name in changed:
            if self._expected.get(name, ABSENT) != ABSENT:
                self._on_read(name)
        return changed

    def _find_written(self) -> set[int]:
        """Adds the names that no instruction shows, and gives the ids of what was imported from modules."""
        values, variables = self._namespace.values, self._namespace.variables
        for name in filter(_is_followed, values.keys() | variables.keys()):
            if name not in values or name not in variables or variables[name].value is not values[name]:
                self._written.add(name)
        # These may have been given the very objects that they had.
        if not DYNAMIC.isdisjoint(self._found):
            self._written.update(name for name, variable in variables.items() if variable.cell == self._cell)
        for module in map(sys.modules.get, modules_imported_from(self._compiled.tree, only_whole=True)):
            members = getattr(module, "__dict__", {})
            self._written.update(name for name in public_names(module) if members.get(name) is values.get(name, self))
        modules = filter(is_library, map(sys.modules.get, modules_imported_from(self._compiled.tree)))
        return {id(member) for module in modules for member in getattr(module, "__dict__", {}).values()}

    def _bind(self, name: str, imported: set[int]) -> None:
        namespace = self._namespace
        if name not in namespace.values:
            return namespace.put(name, None)
        value = namespace.values[name]
        variable = _variable(name, value, version_of(value, imported) or self._version, self._cell)
        if any(kind.__name__ == "RDD" for kind in type(value).__mro__):
            variable.uses = Uses(frozenset(filter(self._is_read_by_functions, self.outline.used)))
        namespace.variables[name] = variable

    def _is_read_by_functions(self, name: str) -> bool:
        return name not in self._found and name not in self._written and _is_followed(name)
