"""Fuses an RDD's steps into loops over a partition, written as source, so that a record costs only the user's calls."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from _kindling.rdds import packets

Kind = Literal[
    "partition", "map", "filter", "flatMap", "mapValues", "flatMapValues", "combine", "reduce", "group", "merge"
]

# What each kind adds to the loop. Its record is `{x}`, and it leaves the next step's in `{y}`.
_TEMPLATES: dict[Kind, list[str]] = {
    "map": ["{y} = {f}({x})"],
    "filter": ["if not {f}({x}): continue", "{y} = {x}"],
    "flatMap": ["for {y} in {f}({x}):"],
    "mapValues": ["{y} = {x}[0], {f}({x}[1])"],
    "flatMapValues": ["for item in {f}({x}[1]):", "{y} = {x}[0], item"],
}

# These end a loop. Each has an expression for a key's first value, and a statement for the others.
_BY_KEY: dict[Kind, tuple[str, str]] = {
    "combine": ("{f}[0](value)", "table[key] = {f}[1](table[key], value)"),
    "reduce": ("value", "table[key] = {f}(table[key], value)"),
    "merge": ("value", "table[key] = {f}(table[key], value)"),
    "group": ("[value]", "table[key].append(value)"),
}

_MAX_STEPS_PER_LOOP = 16
"""Python compiles no more than 20 nested blocks."""

_MAX_COMBINED_KEYS = 500_000
"""What has been combined is passed on when it has this many keys, except by the merge after the shuffle."""


class Call(NamedTuple):
    """The user's call that a step came from."""

    method: str
    site: Any


class Step(NamedTuple):
    kind: Kind
    function: Any
    """For a partition, it takes the index and the records. To combine, it is a pair: one to start, and one to add."""
    call: Call


class Program(NamedTuple):
    """What a task runs: from the packets of its inputs, through the steps, to packets."""

    decoders: list[packets.Decode]
    steps: tuple[Step, ...]
    """With several inputs, the first gets a list with the records of each."""
    pack: Callable[[int, Iterator[Any]], Iterator[bytes]]
    call: Call

    def __call__(self, index: int, inputs: list[Iterator[bytes]]) -> Iterator[bytes]:
        sides = [packets.unpack(side, decode) for side, decode in zip(inputs, self.decoders, strict=True)]
        records: Any = sides[0] if len(sides) == 1 else sides
        for steps in _loops(self.steps):
            records = _compile(tuple(step.kind for step in steps))(index, records, steps)
        try:
            yield from self.pack(index, records)
        except Exception as error:
            _note(error, f"In {self.call.method}", self.call)
            raise


def pack_plainly(_index: int, records: Iterator[Any], encode: packets.Encode | None = None) -> Iterator[bytes]:
    return packets.pack(records, encode)


def _loops(steps: Iterable[Step]) -> list[list[Step]]:
    loops: list[list[Step]] = []
    for step in steps:
        if (
            not loops
            or step.kind == "partition"
            or loops[-1][-1].kind in _BY_KEY
            or len(loops[-1]) == _MAX_STEPS_PER_LOOP
        ):
            loops.append([])
        loops[-1].append(step)
    return loops


@functools.lru_cache(maxsize=256)
def _compile(kinds: tuple[Kind, ...]) -> Callable[[int, Any, list[Step]], Iterator[Any]]:
    """The loop is a generator, so a `StopIteration` from the user's function is an error, and not the end."""
    lines = ["def run(index, records, steps):", " table = {}"]
    lines += [f" f{i} = steps[{i}].function" for i in range(len(kinds))]
    lines.append(" try:")
    step_of_line: dict[int, int] = {}
    depth = 2

    def add(line: str, step: int | None = None) -> None:
        nonlocal depth
        lines.append(" " * depth + line.format(x=f"x{step}", y=f"x{(step or 0) + 1}", f=f"f{step}"))
        depth += line.startswith("for ")
        if step is not None:
            step_of_line[len(lines)] = step

    if kinds[0] == "partition":
        add("for x1 in f0(index, records):", 0)
    else:
        add("for x0 in records:")
    for i, kind in enumerate(kinds):
        for line in _TEMPLATES.get(kind, ()):
            add(line, i)
    if kinds[-1] in _BY_KEY:
        first, later = _BY_KEY[kinds[-1]]
        flush = f" if len(table) == {_MAX_COMBINED_KEYS}: yield from table.items(); table.clear()"
        flush = "" if kinds[-1] == "merge" else flush
        for line in ("key, value = {x}", f"if key in table: {later}", "else:", flush, f" table[key] = {first}"):
            add(line, len(kinds) - 1)
        lines.append("  yield from table.items()")
    else:
        add(f"yield x{len(kinds)}")
    lines += [" except Exception as error:", "  blame(error, steps, step_of_line, locals())", "  raise"]
    namespace: dict[str, Any] = {"blame": _blame, "step_of_line": step_of_line}
    exec(compile("\n".join(lines), f"{__file__} (a loop)", "exec"), namespace)
    return namespace["run"]


def _blame(error: Exception, steps: list[Step], step_of_line: dict[int, int], variables: dict[str, Any]) -> None:
    position = step_of_line.get(error.__traceback__.tb_lineno) if error.__traceback__ else None
    if position is None:
        return
    if isinstance(error, StopIteration):
        raise RuntimeError("The function raised StopIteration, which would have ended the partition early.") from error
    kind, _, call = steps[position]
    record = "" if kind == "partition" else f", on the record {_show(variables[f'x{position}'])}"
    _note(error, f"In {call.method}{record}", call)


def _show(record: object) -> str:
    import reprlib

    short = reprlib.Repr()
    short.maxstring = short.maxother = 200
    short.maxtuple = short.maxlist = short.maxdict = 12
    return short.repr(record)


def _note(error: Exception, text: str, call: Call) -> None:
    """The step that saw the error first is the one that raised it."""
    vars(error).setdefault("_kindling_step_", (text, call.site))
