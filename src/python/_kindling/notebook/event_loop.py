"""An event loop that blocks, as the cells' thread may. Pyodide's own cannot be waited for."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

_LONGEST_WAIT_SECONDS = 3600


class _BlockingLoop(asyncio.BaseEventLoop):
    """It has timers, and no sockets, so it is its own selector."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[object]:
        time.sleep(_LONGEST_WAIT_SECONDS if timeout is None else timeout)
        return []

    def _process_events(self, events: list[object]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def run(main: Coroutine[Any, Any, Any], *, debug: bool | None = None) -> Any:
    """Stands in for `asyncio.run`."""
    outer = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        with asyncio.Runner(debug=debug, loop_factory=_BlockingLoop) as runner:
            return runner.run(main)
    finally:
        asyncio._set_running_loop(outer)
