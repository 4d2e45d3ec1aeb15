"""The files of `sc.addFile`."""

import os

from _kindling.task_state import FOLDER


class SparkFiles:
    """Finds a file that was added to the context, on the driver or in a task."""

    @classmethod
    def get(cls, filename: str) -> str:
        """The path of the file with this name."""
        return os.path.join(FOLDER, filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        """The folder that holds them all."""
        return FOLDER
