"""The order in which Spark meets the keys of a dict, which decides the order of the columns of `agg({...})`.

A dict reaches Spark as Java's `HashMap`, and becomes Scala's `Map`, which keeps the order of up to four keys and is
otherwise a hash trie.
"""

from collections.abc import Iterable

from _kindling.frames.arguments import text

_MASK = 2**32 - 1
_MAX_ORDERED_KEYS = 4
_BUCKETS = 16
_TRIE_BITS = 5


def in_map_order(keys: Iterable[str]) -> list[str]:
    names = [text("exprs", key) for key in keys]
    if len(names) > _MAX_ORDERED_KEYS:
        return _trie_order(names, 0)
    return sorted(names, key=lambda name: (_hash_code(name) ^ _hash_code(name) >> 16) % _BUCKETS)


def _hash_code(name: str) -> int:
    code = 0
    for unit in memoryview(name.encode("utf-16-le")).cast("H"):
        code = (31 * code + unit) & _MASK
    return code


def _trie_hash(name: str) -> int:
    code = _hash_code(name)
    code = (code + ~(code << 9)) & _MASK
    code ^= code >> 14
    code = (code + (code << 4)) & _MASK
    return code ^ code >> 10


def _trie_order(names: list[str], shift: int) -> list[str]:
    """A node gives the keys that are alone in their slots, and then those of its children."""
    if len(names) == 1 or shift >= _MASK.bit_length():
        return names
    slots: dict[int, list[str]] = {}
    for name in names:
        slots.setdefault((_trie_hash(name) >> shift) % 2**_TRIE_BITS, []).append(name)
    in_order = sorted(slots, key=lambda slot: (len(slots[slot]) > 1, slot))
    return [name for slot in in_order for name in _trie_order(slots[slot], shift + _TRIE_BITS)]
