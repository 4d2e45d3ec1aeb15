"""What can be found by name in another interpreter, and which names a piece of code uses."""

import functools
import opcode
import sys
from types import CodeType
from typing import Any, NamedTuple

_LOAD_GLOBAL = opcode.opmap["LOAD_GLOBAL"]
_IMPORT_NAME = opcode.opmap["IMPORT_NAME"]
_OTHER_GLOBAL_USES = {
    opcode.opmap.get(name) for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
}


class Names(NamedTuple):
    variables: tuple[str, ...]
    """Global ones only. An attribute such as `row.sc` must not bring along the variable `sc`."""
    imports: frozenset[str]
    words: frozenset[str]
    """Every name, also those of attributes."""


@functools.lru_cache(maxsize=1024)
def names_in(code: CodeType) -> Names:
    """Includes the functions and classes that the code defines."""
    variables: list[str] = []
    imports: set[str] = set()
    words = set(code.co_names)
    instructions = code.co_code
    high_bits = 0
    for operation, low_bits in zip(instructions[::2], instructions[1::2], strict=True):
        argument = high_bits | low_bits
        high_bits = argument << 8 if operation == opcode.EXTENDED_ARG else 0
        if operation == _LOAD_GLOBAL:
            variables.append(code.co_names[argument >> 1])
        elif operation in _OTHER_GLOBAL_USES:
            variables.append(code.co_names[argument])
        elif operation == _IMPORT_NAME:
            imports.add(code.co_names[argument])
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner = names_in(constant)
            variables += inner.variables
            imports |= inner.imports
            words |= inner.words
    return Names(tuple(dict.fromkeys(variables)), frozenset(imports), frozenset(words))


def can_import(module_name: str | None) -> bool:
    """The notebook's own namespace, and a module that code has made up, exist in no other interpreter."""
    module = sys.modules.get(module_name or "")
    return module_name != "__main__" and (getattr(module, "__spec__", None) is not None or hasattr(module, "__file__"))


def is_found_by_name(value: Any) -> bool:
    module_name = getattr(value, "__module__", None)
    if module_name is None or not can_import(module_name):
        return False
    found: Any = sys.modules[module_name]
    for part in (getattr(value, "__qualname__", None) or getattr(value, "__name__", "")).split("."):
        found = getattr(found, part, None)
    return found is value
