"""What `os.scandir` gives for a folder whose entries lie in several places."""

import os
from collections.abc import Iterable
from typing import Any


class Entry:
    """Its path is the program's own, since with the real one the program could change or remove an input."""

    def __init__(self, folder: str, real: os.DirEntry[str]) -> None:
        self.path = os.path.join(folder, real.name)
        self._real = real

    def __fspath__(self) -> str:
        return self.path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class Listing:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "Listing":
        return self

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> "Listing":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
