"""Reports the global names that cells' code really uses, in whatever function.

Each instruction is reported the first time that a run reaches it, and then runs at full speed.
"""

import opcode
import sys
from collections.abc import Callable
from types import CodeType

from _kindling.notebook.outline import DELETES, LOADS, STORES, nested_code

_TOOL = 3

Listener = Callable[[str], None]

_listeners: tuple[Listener, Listener] | None = None


def watch(code: CodeType) -> None:
    if not sys.monitoring.get_tool(_TOOL):
        sys.monitoring.use_tool_id(_TOOL, "accesses")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.INSTRUCTION, _on_instruction)
    for each in nested_code(code):
        sys.monitoring.set_local_events(_TOOL, each, sys.monitoring.events.INSTRUCTION)


def listen(on_read: Listener, on_write: Listener) -> None:
    global _listeners
    _listeners = (on_read, on_write)
    sys.monitoring.restart_events()


def stop_listening() -> None:
    global _listeners
    _listeners = None


def note_read(name: str) -> None:
    """For a global that is used with no instruction, as when it is sent to tasks along with a function."""
    if _listeners:
        _listeners[0](name)


def _on_instruction(code: CodeType, offset: int) -> object:
    steps = code.co_code
    operation = opcode.opname[steps[offset]]
    is_read, is_written = operation in LOADS or operation in DELETES, operation in STORES or operation in DELETES
    if _listeners and (is_read or is_written):
        index = steps[offset + 1]
        if offset and steps[offset - 2] == opcode.EXTENDED_ARG:
            index |= steps[offset - 1] << 8
        name = code.co_names[index >> 1 if operation == "LOAD_GLOBAL" else index]
        is_in_class = operation.endswith("_NAME") and code.co_name != "<module>"
        if is_read and not (is_in_class and name in sys._getframe(1).f_locals):
            _listeners[0](name)
        if is_written and not is_in_class:
            _listeners[1](name)
    return sys.monitoring.DISABLE
