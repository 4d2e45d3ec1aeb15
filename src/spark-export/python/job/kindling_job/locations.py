"""Where the files that the program names really are."""

import os
import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from os import scandir

from . import hadoop


def is_within(name: str, folder: str) -> bool:
    return name == folder or name.startswith(f"{folder}/")


def _overlaps(pattern: str, name: str) -> bool:
    """Whether the pattern names this output, a folder above it or a file in it."""
    pairs = zip(name.split("/"), pattern.split("/"), strict=False)
    return all(part == wanted or fnmatchcase(part, wanted) for part, wanted in pairs)


class Locations:
    """A relative name is an output once the program has written it, and until then an input.

    Spark writes straight into `out`. What Python itself writes is in `work`, until it is published there.
    """

    def __init__(self, work: str, out: str, inputs: str, samples: str | None, named: dict[str, str]) -> None:
        self.work = os.path.realpath(work)
        self.out = hadoop.qualified(out)
        self.written: set[str] = set()
        """The outputs that this job has put in `out`, and may therefore replace."""
        self.removed: set[str] = set()
        """The names that the program has removed. An input is only hidden."""
        self._inputs = hadoop.qualified(inputs)
        self._unread = {self.name_of(name) for name in named}
        given = {**({"samples": samples} if samples else {}), **named}
        self._named = {self.name_of(name): hadoop.qualified(location) for name, location in given.items()}

    def name_of(self, path: str) -> str:
        """One spelling for `a`, `./a` and the absolute path of `a`."""
        local = hadoop.local_path(path) or path
        if is_within(local, self.work):
            return os.path.relpath(local, self.work)
        return path if hadoop.is_absolute(path) else posixpath.normpath(path)

    def output(self, name: str) -> str:
        return f"{self.out}/{name}"

    def input(self, name: str) -> tuple[str, str] | None:
        """The folder or file that stands for the start of the name, and the rest of the name."""
        if any(is_within(name, removed) for removed in self.removed):
            return None
        start = max((named for named in self._named if is_within(name, named)), key=len, default=None)
        if start is None:
            return None if hadoop.is_absolute(name) else (self._inputs, f"/{name}")
        self._unread.discard(start)
        return self._named[start], name[len(start) :]

    def to_read(self, path: str) -> str:
        """The pattern that Spark is given for one that the program gave."""
        name = self.name_of(path)
        self.publish(file for file in self.local_outputs() if _overlaps(name, file))
        as_output = f"{hadoop.escaped(self.out)}/{name}"
        if any(is_within(name, output) for output in self.written):
            return as_output
        found = self.input(name)
        if not found:
            return path if hadoop.is_absolute(name) else as_output
        as_input = hadoop.escaped(found[0]) + found[1]
        if not any(_overlaps(name, output) for output in self.written):
            return as_input
        if hadoop.has_match(as_input):
            raise ValueError(f'"{path}" names both inputs and outputs, which lie apart in a job. Read each by itself.')
        return as_output

    def to_write(self, path: str, may_exist: bool = False) -> str:
        name = self.name_of(path)
        if hadoop.is_absolute(name):
            return path
        if not may_exist:
            self.check_free([name])
        if name not in self.written:
            print(f"kindling: writing {name}", flush=True)
        self.written.add(name)
        return self.output(name)

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            if not any(is_within(name, own) for own in self.written) and hadoop.exists(self.output(name)):
                message = f"{self.output(name)} exists already, and nothing is overwritten. Choose another --out."
                raise FileExistsError(message)

    def remove(self, name: str) -> None:
        self.removed.add(name)
        if any(is_within(name, output) for output in self.written):
            hadoop.remove(self.output(name))
        for output in [output for output in self.written if is_within(output, name)]:
            hadoop.remove(self.output(output))
            self.written.remove(output)

    def local_outputs(self, folder: str = "") -> list[str]:
        # `scandir` was imported before it was redirected, and so lists the working folder alone.
        with scandir(os.path.join(self.work, folder)) as entries:
            found = [(posixpath.join(folder, entry.name), entry.is_dir()) for entry in entries]
        return [file for name, is_folder in found for file in (self.local_outputs(name) if is_folder else [name])]

    def publish(self, names: Iterable[str]) -> None:
        for name in names:
            hadoop.upload(os.path.join(self.work, name), self.to_write(name))

    def check_inputs_were_read(self) -> None:
        """A misspelt name would otherwise leave the job reading the extract that it was tried on."""
        if self._unread:
            raise SystemExit(f"The program never read {', '.join(sorted(self._unread))}. Check the names of --input.")
