"""Plot has no mark for a pie, so each slice is drawn as a shape."""

import math
from collections.abc import Sequence
from typing import Any

from kindling._figure import Figure
from kindling._plot import Plot

_STEPS_PER_TURN = 180
_SMALLEST_LABELLED_SHARE = 0.03
_SQUARE = {"type": "MultiPoint", "coordinates": [[-1, -1], [1, 1]]}


def draw_pie(name: str, totals: Sequence[tuple[Any, ...]], hole: float) -> Figure:
    """`totals` are pairs of a label and a size. `hole` is the inner radius, as a share of the outer."""
    sizes = [("NULL" if label is None else label, float(size)) for label, size in totals if size]
    for label, size in sizes:
        if not 0 < size < math.inf:
            raise ValueError(f"A pie needs totals above 0, but that of {label} is {size}. Draw bars instead.")
    whole = sum(size for _, size in sizes)
    slices: list[dict[str, Any]] = []
    start = 0.0
    for label, size in sizes:
        share = size / whole
        steps = math.ceil(share * _STEPS_PER_TURN)
        turns = [start + share * step / steps for step in range(steps + 1)]
        outline = [_point(turn, 1) for turn in turns] + [_point(turn, hole) for turn in reversed(turns)]
        x, y = _point(start + share / 2, max(0.7, (1 + hole) / 2))
        shape = {"type": "Polygon", "coordinates": [[*outline, outline[0]]]}
        text = f"{share:.1%}" if share >= _SMALLEST_LABELLED_SHARE else ""
        slices.append({"shape": shape, "label": label, "title": f"{label}: {size:,.10g}", "text": text, "x": x, "y": y})
        start += share
    marks = [
        Plot.geo(slices, geometry="shape", fill="label", stroke="white", title="title"),
        Plot.text(slices, x="x", y="y", text="text", fill="black"),
    ]
    colours = {"legend": True, "label": name, "domain": [label for label, _ in sizes]}
    return Figure(marks, projection={"type": "reflect-y", "domain": _SQUARE, "inset": 4}, color=colours, height=320)


def _point(turn: float, radius: float) -> list[float]:
    """Clockwise from the top."""
    return [radius * math.sin(turn * math.tau), radius * math.cos(turn * math.tau)]
