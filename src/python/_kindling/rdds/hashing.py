"""Which partition a record goes to. Pyodide's `hash` has 32 bits, so this gives what a 64-bit Python would."""

import _imp
import numbers
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, cast

from _kindling.rdds import packets

_MODULUS = 2**61 - 1
_LOW_63_BITS = 2**63 - 1
_HASH_OF_INFINITY = 314159


def portable_hash(x: Any) -> int:
    """A hash that is the same on every executor, and the same as in Spark for numbers, text, dates, tuples and None."""
    kind = type(x)
    if kind is int and 0 <= x < _MODULUS:
        return x
    # A subclass with a hash of its own, as one that ignores case, makes different texts one key.
    if kind is str or (isinstance(x, str) and not isinstance(kind.__hash__, FunctionType)):
        return _hash_bytes(x.encode() if x.isascii() else _characters(x))
    if isinstance(x, tuple):
        mixed = 0x345678
        for item in x:
            mixed = (mixed ^ portable_hash(item)) * 1000003 & _LOW_63_BITS
        return mixed ^ len(x)
    # The hash of these is an address, which differs between executors.
    if x is None or kind.__hash__ in (object.__hash__, type.__hash__):
        return 0
    if isinstance(x, bytes):
        return _hash_bytes(x)
    if isinstance(x, numbers.Integral):
        return _hash_ratio(int(x), 1)
    if isinstance(x, numbers.Number) and hasattr(x, "as_integer_ratio"):
        return _hash_fraction(x)
    if kind.__module__ == "datetime" and kind.__name__ in ("date", "datetime") and not getattr(x, "tzinfo", None):
        return _hash_bytes(cast(Any, x).__reduce__()[1][0])
    return hash(x)


def _characters(text: str) -> bytes:
    """As Python stores them: each as wide as the widest."""
    widest = ord(max(text))
    return text.encode("latin-1" if widest < 2**8 else "utf-16-le" if widest < 2**16 else "utf-32-le", "surrogatepass")


def _hash_bytes(data: bytes) -> int:
    # Python checks its compiled files with all 64 bits of the SipHash that it uses for text.
    return int.from_bytes(_imp.source_hash(0, data), "little", signed=True) if data else 0


def _hash_fraction(number: Any) -> int:
    try:
        return _hash_ratio(*number.as_integer_ratio())
    except OverflowError:
        return _HASH_OF_INFINITY if number > 0 else -_HASH_OF_INFINITY
    except ValueError:
        return 0


def _hash_ratio(numerator: int, denominator: int) -> int:
    """As in "Hashing of numeric types" in Python's manual."""
    size = abs(numerator) * pow(denominator, -1, _MODULUS) % _MODULUS
    return size if numerator >= 0 else -2 if size == 1 else -size


def pack_by_key(count: int, hash_key: Callable[[Any], int], _index: int, pairs: Iterator[Any]) -> Iterator[bytes]:
    def place(batch: list[Any], buckets: list[list[Any]]) -> None:
        for key, value in batch:
            buckets[hash_key(key) % count].append((key, value))

    return packets.pack_by_bucket(pairs, count, place)


_RECORDS_PER_TURN = 10


def pack_in_turn(count: int, index: int, records: Iterator[Any]) -> Iterator[bytes]:
    """Deals records out ten at a time, from a partition that depends on the index, as Spark does."""
    position = (_first_draw(index, count) + 1) * _RECORDS_PER_TURN

    def place(batch: list[Any], buckets: list[list[Any]]) -> None:
        nonlocal position
        for record in batch:
            buckets[position // _RECORDS_PER_TURN % count].append(record)
            position += 1

    return packets.pack_by_bucket(records, count, place)


def _first_draw(seed: int, bound: int) -> int:
    """The first number below `bound` from a 64-bit xorshift generator whose seed is mixed with MurmurHash3."""
    low = _murmur(seed.to_bytes(8, "big"), 0x3C074A61)
    state = _murmur(seed.to_bytes(8, "big"), low) << 32 | low
    state ^= state << 21 & 2**64 - 1
    state ^= state >> 35
    state ^= state << 4
    drawn = state & 2**31 - 1
    return bound * drawn >> 31 if bound & bound - 1 == 0 else drawn % bound


def _murmur(data: bytes, state: int) -> int:
    def rotate(word: int, bits: int) -> int:
        return (word << bits | word >> 32 - bits) & 0xFFFFFFFF

    for start in range(0, len(data), 4):
        word = int.from_bytes(data[start : start + 4], "little") * 0xCC9E2D51 & 0xFFFFFFFF
        state = rotate(state ^ rotate(word, 15) * 0x1B873593 & 0xFFFFFFFF, 13) * 5 + 0xE6546B64 & 0xFFFFFFFF
    state ^= len(data)
    for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        state = (state ^ state >> shift) * multiplier & 0xFFFFFFFF
    return state ^ state >> 16
