"""Between records and the bytes of files."""

import os
import pickle
import struct
from collections.abc import Iterator
from typing import Any

from _kindling.pickling import RecordEncoder
from _kindling.rdds import packets

# A pickle file is a Hadoop SequenceFile. Each value is a Java array of byte arrays, which are pickled lists.
_CLASSES = (b"org.apache.hadoop.io.NullWritable", b"org.apache.hadoop.io.BytesWritable")
_HEADER = b"SEQ\x06" + b"".join(bytes([len(name)]) + name for name in _CLASSES) + bytes(6)
_SYNC_BYTES = 16
_OUTER_ARRAY = bytes.fromhex("aced0005 7572 0003 5b5b42 4bfd19156767db37 020000 7870")
_FIRST_INNER_ARRAY = bytes.fromhex("7572 0002 5b42 acf317f8060854e0 020000 7870")
_LATER_INNER_ARRAY = bytes.fromhex("75 71 007e0002")
_INTEGER = struct.Struct(">i")


def _split(body: bytes) -> tuple[str, bytes]:
    name, _, content = body.partition(b"\0")
    return name.decode(), content


def _uri(folder: str, name: str) -> str:
    return name if "://" in name else "file:" + os.path.normpath(os.path.join(folder.removeprefix("file:"), name))


def decode_binary_file(folder: str, body: bytes) -> list[tuple[str, bytes]]:
    """`folder` is the URI from which files are named."""
    name, content = _split(body)
    return [(_uri(folder, name), content)]


def decode_text_file(folder: str, as_text: bool, body: bytes) -> list[tuple[Any, Any]]:
    [(uri, content)] = decode_binary_file(folder, body)
    if uri.endswith(".gz"):
        import gzip

        content = gzip.decompress(content)
    return [(uri, content.decode(errors="replace")) if as_text else (uri.encode(), content)]


def decode_fixed_records(length: int, body: bytes) -> Iterator[bytes]:
    name, content = _split(body)
    if len(content) % length:
        raise ValueError(f"{name} has {len(content):,} bytes, which is no whole number of records of {length}.")
    return (content[start : start + length] for start in range(0, len(content), length))


def decode_pickle_file(body: bytes) -> Iterator[Any]:
    name, content = _split(body)
    try:
        for batch in _batches(content):
            yield from pickle.loads(batch)
    except (ValueError, struct.error):
        raise ValueError(f"{name} is not a whole file from saveAsPickleFile. Use binaryFiles for others.") from None


def _batches(content: bytes) -> Iterator[bytes]:
    position = 0

    def take(length: int) -> bytes:
        nonlocal position
        position += length
        if length < 0 or position > len(content):
            raise ValueError
        return content[position - length : position]

    def expect(fixed: bytes) -> None:
        if take(len(fixed)) != fixed:
            raise ValueError

    def integer() -> int:
        return _INTEGER.unpack(take(_INTEGER.size))[0]

    expect(_HEADER)
    take(_SYNC_BYTES)
    while position < len(content):
        if integer() == -1:
            take(_SYNC_BYTES)
            continue
        # The lengths of the key, which is empty, and of the value.
        take(2 * _INTEGER.size)
        expect(_OUTER_ARRAY)
        for index in range(integer()):
            expect(_LATER_INNER_ARRAY if index else _FIRST_INNER_ARRAY)
            yield take(integer())


def pack_pickle_file(_index: int, records: Iterator[Any]) -> Iterator[bytes]:
    encode = RecordEncoder()

    def entry(batch: list[Any]) -> bytes:
        data = encode(batch)
        value = b"".join((_OUTER_ARRAY, _INTEGER.pack(1), _FIRST_INNER_ARRAY, _INTEGER.pack(len(data)), data))
        return struct.pack(">iii", _INTEGER.size + len(value), 0, len(value)) + value

    yield packets.packet(0, _HEADER + bytes(_SYNC_BYTES))
    yield from packets.pack(records, entry)


def encode_lines(records: list[Any]) -> bytes:
    lines = (record if isinstance(record, bytes) else str(record).encode() for record in records)
    return b"\n".join(lines) + b"\n"
