"""With one thread, nothing can release a lock that is waited for. Python's own would wait for ever, deaf to Stop."""

import _thread
import sys
import threading
import time

_ENDLESS = "This would wait for ever: only another thread could end the wait, and Python has no threads here."


class Lock:
    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not (blocking and self._lock.locked()):
            return self._lock.acquire(blocking, timeout)
        if timeout == -1:
            raise RuntimeError(_ENDLESS)
        time.sleep(timeout)
        return False

    __enter__ = acquire

    def release(self) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _at_fork_reinit(self) -> None:
        self._lock = _thread.allocate_lock()


def install() -> None:
    # Events, conditions, semaphores, queues and futures all wait on one of these two.
    threading.__dict__.update(Lock=Lock, _allocate_lock=Lock)
    # Without its part in C, `queue.SimpleQueue` waits on a semaphore.
    sys.modules["_queue"] = None  # pyright: ignore[reportArgumentType]
