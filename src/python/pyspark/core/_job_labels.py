"""Groups, tags and properties of jobs. Python has one thread, so no job is running when a cell could cancel it."""

from _kindling.shipping import Surroundings
from pyspark.errors import IllegalArgumentException

_TAGS = "spark.job.tags"


class JobLabels:
    _surroundings: Surroundings

    def setLocalProperty(self, key: str, value: str | None) -> None:
        """Sets a property that tasks read from their `TaskContext`. None removes it."""
        if value is None:
            self._surroundings.properties.pop(key, None)
        else:
            self._surroundings.properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        """What `setLocalProperty` has set."""
        return self._surroundings.properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        """Names later jobs on RDDs in the monitor."""
        self.setLocalProperty("spark.job.description", value)

    def setInterruptOnCancel(self, interruptOnCancel: bool) -> None:
        """Sets the property `spark.job.interruptOnCancel`. Stop always interrupts."""
        self.setLocalProperty("spark.job.interruptOnCancel", str(interruptOnCancel).lower())

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        """Sets the properties that name the group of later jobs."""
        self.setLocalProperty("spark.jobGroup.id", groupId)
        self.setJobDescription(description)
        self.setInterruptOnCancel(interruptOnCancel)

    def addJobTag(self, tag: str) -> None:
        """Tags later jobs."""
        self._set_tags(self.getJobTags() | {_checked(tag)})

    def removeJobTag(self, tag: str) -> None:
        """Stops giving jobs this tag."""
        self._set_tags(self.getJobTags() - {_checked(tag)})

    def getJobTags(self) -> set[str]:
        """The tags that jobs get now."""
        tags = self.getLocalProperty(_TAGS)
        return set(tags.split(",")) if tags else set()

    def clearJobTags(self) -> None:
        """Stops tagging jobs."""
        self._set_tags(set())

    def cancelJobGroup(self, groupId: str) -> None:
        """Finds nothing to cancel, since Python waits for each of its jobs."""

    def cancelJobsWithTag(self, tag: str) -> None:
        """Finds nothing to cancel, since Python waits for each of its jobs."""
        _checked(tag)

    def cancelAllJobs(self) -> None:
        """Finds nothing to cancel, since Python waits for each of its jobs."""

    def _set_tags(self, tags: set[str]) -> None:
        self.setLocalProperty(_TAGS, ",".join(sorted(tags)) or None)


def _checked(tag: str) -> str:
    if not tag or "," in tag:
        raise IllegalArgumentException(f"A job's tag must be text with no comma, but it is {tag!r}.")
    return tag
