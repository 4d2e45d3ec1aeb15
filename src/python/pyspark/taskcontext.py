"""What a task knows of itself."""

from typing import Any

from _kindling import task_state
from _kindling.missing import lacks


@lacks(
    {
        "stageId attemptNumber taskAttemptId": "A task that runs again must give the same records, so it knows only "
        "its partitionId(). The monitor shows stages and attempts."
    }
)
class TaskContext:
    """The running task, from `TaskContext.get()`."""

    @classmethod
    def get(cls) -> "TaskContext | None":
        """None on the driver."""
        return cls() if task_state.current else None

    def partitionId(self) -> int | None:
        """The number of the partition that the task computes."""
        return task_state.current and task_state.current.partition

    def getLocalProperty(self, key: str) -> str | None:
        """What `sc.setLocalProperty` had set."""
        return task_state.current and task_state.current.properties.get(key)

    def cpus(self) -> int:
        """A task has one thread."""
        return 1

    def resources(self) -> dict[str, Any]:
        """A task has no GPU or other resource."""
        return {}
