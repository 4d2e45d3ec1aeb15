"""What an RDD was made from, for `repr` and `toDebugString`."""

import itertools
from collections.abc import Iterator

from _kindling.rdds.plans import Layout
from _kindling.rdds.steps import Call

_MAX_LINES = 200
"""A lineage that uses each step twice has exponentially many paths."""

_numbers = itertools.count()


class Lineage:
    def __init__(self, kind: str, call: Call, layout: Layout, parents: tuple["Lineage", ...] = ()) -> None:
        self.number = next(_numbers)
        self.kind = kind
        self.call = call
        self.layout = layout
        self.parents = parents
        self.name: str | None = None
        self.storage = ""

    def __str__(self) -> str:
        method, site = self.call
        words = (self.name, f"{self.kind}[{self.number}] at {method}", site and f"at line {site['line']}")
        return " ".join(word for word in words if word)

    def ancestors(self) -> set["Lineage"]:
        found: set[Lineage] = {self}
        pending = list(found)
        while pending:
            new = set(pending.pop().parents) - found
            found |= new
            pending += new
        return found

    def describe(self) -> str:
        """As in Spark, each stage begins with its number of partitions, and the inputs of a shuffle are indented."""
        lines = list(itertools.islice(self._lines(), _MAX_LINES + 1))
        return "\n".join(lines if len(lines) <= _MAX_LINES else [*lines[:-1], "..."])

    def _lines(self) -> Iterator[str]:
        pending: list[tuple[Lineage, str, bool]] = [(self, "", True)]
        while pending:
            node, indent, starts_stage = pending.pop()
            head = f"{indent[:-3]}{' +-' if indent else ''}({node.layout.count})" if starts_stage else f"{indent} | "
            yield f"{head} {node} [{node.storage}]"
            is_shuffle = node.kind == "ShuffledRDD"
            pending += ((parent, indent + "   " * is_shuffle, is_shuffle) for parent in reversed(node.parents))
