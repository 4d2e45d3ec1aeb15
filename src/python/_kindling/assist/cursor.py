"""Reads text that is being typed, which `ast` cannot parse."""

import keyword
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<comment>\#.*)
    | (?P<string>[rRbBuUfFtT]{0,2}(?:
        (?P<triple>'{3}|"{3})(?:\\[\s\S]?|[^\\])*?(?:(?P<closed_triple>(?P=triple))|\Z)
        | (?P<quote>['"])(?:\\[\s\S]?|[^\\\n])*?(?:(?P<closed>(?P=quote))|(?=\n)|\Z)))
    | (?P<number>\d[\w.]*)
    | (?P<name>\w+)
    | (?P<space>\\\n|[^\S\n]+)
    | (?P<newline>\n)
    | (?P<mark>[=!<>:]=|.)
    """,
    re.VERBOSE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def ends_operand(self) -> bool:
        return (
            self.kind == "string"
            or self.text in (")", "]", "}")
            or (self.kind == "name" and not keyword.iskeyword(self.text))
        )


class Statement(NamedTuple):
    indent: int
    text: str


@dataclass
class Level:
    """The tokens inside one pair of brackets, or outside all. A closed pair within is only its two brackets."""

    bracket: str
    tokens: list[Token] = field(default_factory=list)


class Cursor:
    """The end of `text`: the statements before it, and the brackets that are open there."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.statements: list[Statement] = []
        self.levels = [Level("")]
        self.is_in_comment = False
        self.open_string: str | None = None
        self._read(0)
        first = self.levels[0].tokens[0].start if self.levels[0].tokens else len(text)
        self.indent = self._column(first)
        self.line = text[first:]

    @property
    def is_in_text(self) -> bool:
        return self.is_in_comment or self.open_string is not None

    @property
    def word(self) -> str:
        """The name that the text ends in, if it does."""
        tokens = self.levels[-1].tokens
        return tokens[-1].text if tokens and tokens[-1].kind == "name" and tokens[-1].end == len(self.text) else ""

    @property
    def preceding(self) -> list[Token]:
        """The innermost level's tokens before the word."""
        tokens = self.levels[-1].tokens
        return tokens[:-1] if self.word else tokens

    def operand(self, tokens: list[Token] | None = None) -> str:
        """The chain of names, calls and subscripts in which `tokens` end. By default they are the innermost."""
        tokens = self.levels[-1].tokens if tokens is None else tokens
        start = len(tokens)
        while start > 0 and tokens[start - 1].ends_operand:
            is_pair = tokens[start - 1].kind == "mark"
            start -= 2 if is_pair else 1
            if not is_pair and start > 1 and tokens[start - 1].text == ".":
                start -= 1
            elif not is_pair:
                break
        return self.text[tokens[start].start : tokens[-1].end] if start < len(tokens) else ""

    def enclosing(self) -> list[tuple[str, Level]]:
        """The open brackets from the inside out, each with the operand that it follows."""
        pairs = zip(self.levels, self.levels[1:], strict=False)
        return [(self.operand(outer.tokens[:-1]), inner) for outer, inner in pairs][::-1]

    def _column(self, position: int) -> int:
        return position - self.text.rfind("\n", 0, position) - 1

    def _read(self, start: int) -> None:
        for found in _TOKEN.finditer(self.text, start):
            token = Token(found.lastgroup or "", found[0], found.start())
            is_last = token.end == len(self.text)
            if token.kind == "comment":
                self.is_in_comment = is_last
            elif token.kind == "string" and is_last and not (found["closed"] or found["closed_triple"]):
                self._enter_string(token, found.end("triple" if found["triple"] else "quote"))
            elif token.kind == "newline":
                self._end_line()
            elif token.kind != "space":
                self._add(token)

    def _enter_string(self, token: Token, content_start: int) -> None:
        content = self.text[content_start:]
        field_start = re.search(r"(?<!\{)\{(?!\{)[^{}]*\Z", content)
        if field_start and "f" in self.text[token.start : content_start].lower():
            self.levels[-1].tokens.append(Token("mark", "+", token.start))
            self._read(content_start + field_start.start())
        else:
            self.open_string = content

    def _end_line(self) -> None:
        tokens = self.levels[0].tokens
        # A magic or a shell line need not balance its brackets.
        if tokens and (len(self.levels) == 1 or tokens[0].text in ("%", "!")):
            self.statements.append(
                Statement(self._column(tokens[0].start), self.text[tokens[0].start : tokens[-1].end])
            )
            self.levels = [Level("")]

    def _add(self, token: Token) -> None:
        if token.text in _CLOSERS.values():
            if len(self.levels) == 1:
                return
            self.levels.pop()
        self.levels[-1].tokens.append(token)
        if token.text in _CLOSERS:
            self.levels.append(Level(token.text))
