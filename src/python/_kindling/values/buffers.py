"""The buffers of a packed batch. `engine/python/packed-batch.ts` is the other end, and has the layout."""

import struct
from array import array
from collections.abc import Iterable

_HEADER = struct.Struct("<II")
_ALIGNMENT = 8


class BufferReader:
    def __init__(self, packed: bytes) -> None:
        self._bytes = memoryview(packed)
        self._position = 0

    def next(self) -> "memoryview[int]":
        code, length = _HEADER.unpack_from(self._bytes, self._position)
        start = self._position + _HEADER.size
        self._position = start + length + -length % _ALIGNMENT
        return self._bytes[start : start + length].cast(chr(code))  # pyright: ignore[reportCallIssue, reportArgumentType]


class BufferWriter:
    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def add_bytes(self, content: bytes, code: str = "B") -> None:
        self._parts += (_HEADER.pack(ord(code), len(content)), content, bytes(-len(content) % _ALIGNMENT))

    def add_numbers(self, code: str, numbers: Iterable[float]) -> None:
        self.add_bytes(array(code, numbers).tobytes(), code)

    def finish(self) -> bytes:
        return b"".join(self._parts)
