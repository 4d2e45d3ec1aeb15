"""Lays out rows as `show` prints them. Lengths are Java's, in UTF-16 units, so that the text is the same on Spark."""

import re

_MIN_WIDTH = 3
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f", "\b": r"\b", "\v": r"\v", "\a": r"\a"})
# Hangul, the CJK blocks and the full-width forms, which take two cells of a terminal.
_WIDE = "[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]"


def table_text(texts: list[list[str]], count: int, truncate: int, vertical: bool) -> str:
    """`texts` has the header, and then up to one row more than is shown. Cells are cut unless `truncate` is 0."""
    names = [name.translate(_ESCAPES) for name in texts[0]]
    rows = [[_cut(cell.translate(_ESCAPES), truncate) for cell in row] for row in texts[1 : count + 1]]
    lines = _records(names, rows) if vertical else _grid(names, rows, truncate > 0)
    if len(texts) > count + 1:
        return "".join(lines) + f"only showing top {count} {'row' if count == 1 else 'rows'}"
    return "(0 rows)" if vertical and not rows else "".join(lines)


def _length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _width(text: str) -> int:
    return len(text) if text.isascii() else _length(text) + len(re.findall(_WIDE, text))


def _cut(text: str, most: int) -> str:
    if most <= 0 or _length(text) <= most:
        return text
    kept, ending = (most, "") if most <= _MIN_WIDTH else (most - 3, "...")
    units = text.encode("utf-16-le", "surrogatepass")[: 2 * kept]
    # Java prints half of a character as a question mark.
    return units.decode("utf-16-le", "surrogatepass").encode("utf-8", "replace").decode() + ending


def _padded(text: str, width: int, to_the_right: bool = False) -> str:
    spaces = " " * (width - _width(text))
    return spaces + text if to_the_right else text + spaces


def _grid(names: list[str], rows: list[list[str]], to_the_right: bool) -> list[str]:
    widths = [max(_MIN_WIDTH, *map(_width, column)) for column in zip(names, *rows, strict=True)]
    rule = "+" + "+".join("-" * width for width in widths) + "+\n"
    header, *body = [
        "|" + "|".join(_padded(cell, width, to_the_right) for cell, width in zip(row, widths, strict=True)) + "|\n"
        for row in [names, *rows]
    ]
    return [rule, header, rule, *body, rule]


def _records(names: list[str], rows: list[list[str]]) -> list[str]:
    name_width = max([_MIN_WIDTH, *map(_width, names)])
    value_width = max([_MIN_WIDTH, *(_width(cell) for row in rows for cell in row)])
    lines: list[str] = []
    for number, row in enumerate(rows):
        lines.append(f"-RECORD {number}".ljust(name_width + value_width + 5, "-") + "\n")
        for name, cell in zip(names, row, strict=True):
            lines.append(f" {_padded(name, name_width)} | {_padded(cell, value_width)} \n")
    return lines
