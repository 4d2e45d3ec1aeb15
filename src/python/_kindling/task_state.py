"""The task that this executor is running, as broadcasts, accumulators and `TaskContext` see it."""

from collections.abc import Callable
from typing import Any

FOLDER = "/lib/spark-files"
"""Where the files of `addFile` lie, on the driver and in a task."""


class Task:
    def __init__(self, partition: int, seed: int, read: Callable[[str], bytes | None]) -> None:
        self.partition = partition
        self.seed = seed
        self.read = read
        """Gives an attachment of one of the task's functions."""
        self.has_seeded_numpy = False
        self.properties: dict[str, str] = {}
        self.accumulators: dict[int, Any] = {}
        self.broadcasts: dict[str, Any] = {}


current: Task | None = None
