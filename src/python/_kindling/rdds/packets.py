"""Records cross to the engine and back in packets: a header and a batch. `engine/rdd/packets.ts` has the layout."""

import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from _kindling.pickling import RecordEncoder

Decode = Callable[[bytes], Iterable[Any]]
Encode = Callable[[list[Any]], bytes]

_HEADER = struct.Struct("<II")
"""The number of records, and the partition that a shuffle sends them to."""

_PACKET_BYTES = 2**17
_GROWTH = 16

_BUFFERED_BYTES = 2**22
"""About how much a shuffle holds before it packs what it has for each partition."""


def packet(count: int, body: bytes, bucket: int = 0) -> bytes:
    return _HEADER.pack(count, bucket) + body


def unpack(packets: Iterable[bytes], decode: Decode) -> Iterator[Any]:
    return chain.from_iterable(decode(packed[_HEADER.size :]) for packed in packets)


def pack(records: Iterable[Any], encode: Encode | None = None) -> Iterator[bytes]:
    """Packets start small, since records may be large, or only the first few wanted."""
    encode = encode or RecordEncoder()
    records = iter(records)
    size = 1
    while batch := list(islice(records, size)):
        body = encode(batch)
        yield packet(len(batch), body)
        size = _next_size(len(batch), len(body), _PACKET_BYTES)


def pack_by_bucket(
    records: Iterable[Any], count: int, place: Callable[[list[Any], list[list[Any]]], None]
) -> Iterator[bytes]:
    """`place` appends each record of a batch to one of the buckets."""
    encode = RecordEncoder()
    records = iter(records)
    size = 1000
    while batch := list(islice(records, size)):
        buckets: list[list[Any]] = [[] for _ in range(count)]
        place(batch, buckets)
        written = 0
        for number, bucket in enumerate(buckets):
            if bucket:
                body = encode(bucket)
                written += len(body)
                yield packet(len(bucket), body, number)
        size = _next_size(len(batch), written, _BUFFERED_BYTES)


def _next_size(records: int, written: int, wanted: int) -> int:
    return max(1, min(records * _GROWTH, records * wanted // max(1, written)))


def decode_lines(body: bytes) -> list[str]:
    return body.decode().split("\n")


def decode_byte_lines(body: bytes) -> list[bytes]:
    return body.split(b"\n")


def decode_positions(numbers: range, body: bytes) -> range:
    start, end = struct.unpack("<dd", body)
    return numbers[int(start) : int(end)]
