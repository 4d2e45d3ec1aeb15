"""Delivers Stop to a cell's code, and to nothing else. `notebook/python/bridge/conversation.ts` sends the signals."""

import functools
import operator
import signal
import sys
import time
from collections.abc import Callable
from types import CodeType

from _kindling.sites import cell_of

_TOOL = 4

_is_running = False


def install(wait_for_signal: Callable[[float], int]) -> None:
    """`wait_for_signal` blocks for so many milliseconds at most, and gives the signal's number or 0."""

    @functools.wraps(time.sleep)
    def sleep(seconds: float, /) -> None:
        length = seconds if isinstance(seconds, float) else operator.index(seconds)
        if not length >= 0:
            raise ValueError("sleep length must be non-negative")
        end = time.monotonic() + length
        while (left := end - time.monotonic()) > 0:
            if number := wait_for_signal(left * 1000):
                _on_signal(number, None)

    time.sleep = sleep
    signal.signal(signal.SIGINT, _on_signal)
    signal.signal(signal.SIGUSR1, _on_signal)


def run_stoppably(work: Callable[[], object]) -> None:
    global _is_running
    try:
        _is_running = True
        work()
    finally:
        _is_running = False
        if sys.monitoring.get_tool(_TOOL):
            sys.monitoring.set_events(_TOOL, 0)
            sys.monitoring.free_tool_id(_TOOL)


def _on_signal(number: int, frame: object) -> None:
    if not _is_running:
        return
    if number == signal.SIGUSR1 and not sys.monitoring.get_tool(_TOOL):
        # The cell has caught the first interrupt. One at every line also ends the handlers that catch it.
        sys.monitoring.use_tool_id(_TOOL, "stop")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.LINE, _on_line)
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.LINE)
    raise KeyboardInterrupt


def _on_line(code: CodeType, line: int) -> None:
    if _is_running and cell_of(code.co_filename):
        raise KeyboardInterrupt
