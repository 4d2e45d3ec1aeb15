"""Where the files that the program names really are."""

import os
import posixpath
from collections.abc import Iterable, Iterator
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

    def __init__(self, root: str, out: str, inputs: str, samples: str | None, named: dict[str, str]) -> None:
        self._root = os.path.realpath(root)
        self._inputs = hadoop.qualified(inputs)
        self.work = os.path.normpath(f"{self._root}/{self._inputs.partition(':')[2]}")
        """It has the folders above it that the inputs have, so that `..` leads to a name too."""
        self.out = hadoop.qualified(out)
        self.written: set[str] = set()
        """The outputs that this job has put in `out`."""
        self._earlier: set[str] = set()
        """Those of them that were there before, and that it has only added to."""
        self._read: set[str] = set()
        self._continued: set[str] = set()
        """The inputs that it has read and then added to."""
        self.removed: set[str] = set()
        """The names that the program has removed. An input is only hidden."""
        self._unread = {self.name_of(name, self.work) for name in named}
        given = {**({"samples": samples} if samples else {}), **named}
        self._named = {self.name_of(name, self.work): hadoop.qualified(place) for name, place in given.items()}

    def name_of(self, path: str, folder: str | None = None) -> str:
        """One spelling for `a`, `./a` and the absolute path of `a`. It starts from `folder`, or the current one."""
        path = path if hadoop.is_absolute(path) else os.path.normpath(os.path.join(folder or os.getcwd(), path))
        local = hadoop.local_path(path) or path
        return os.path.relpath(local, self.work) if is_within(local, self._root) else path

    def output(self, name: str) -> str:
        if is_within(name, ".."):
            raise PermissionError(f'"{name}" would lie outside --out. Write to a name such as "result".')
        return f"{self.out}/{name}"

    def is_written(self, name: str) -> bool:
        return any(is_within(name, output) for output in self.written)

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
        found = self.input(name) if not self.is_written(name) else None
        is_mixed = any(_overlaps(name, output) for output in self._continued)
        if found and not any(_overlaps(name, output) for output in self.written):
            self._read.add(name)
            return hadoop.escaped(found[0]) + found[1]
        if is_mixed or not all(map(self._is_replaced, self._inputs_matching(name) if found else [])):
            raise ValueError(f'"{path}" names both inputs and outputs, which lie apart in a job. Name them apart.')
        return name if hadoop.is_absolute(name) else as_output

    def _inputs_matching(self, name: str) -> Iterator[str]:
        if found := self.input(name):
            start = name.removesuffix(found[1].removeprefix("/"))
            yield from (posixpath.normpath(posixpath.join(start, file)) for file in hadoop.files_matching(*found))

    def _is_replaced(self, name: str) -> bool:
        """Such as by the output of which it is the copy from a run in Kindling."""
        return self.is_written(name) or not self.input(name)

    def to_write(self, path: str, may_exist: bool = False) -> str:
        name = self.name_of(path)
        if hadoop.is_absolute(name):
            return name
        if not may_exist:
            self.check_free([name])
            self._continued.discard(name)
        elif not self.is_written(name):
            if hadoop.exists(self.output(name)):
                self._earlier.add(name)
            if any(_overlaps(read, name) for read in self._read) and any(self._inputs_matching(name)):
                self._continued.add(name)
        if name not in self.written:
            print(f"kindling: writing {name}", flush=True)
        self.written.add(name)
        return self.output(name)

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            is_own = self.is_written(name) and not any(_overlaps(name, earlier) for earlier in self._earlier)
            if not is_own and hadoop.exists(self.output(name)):
                message = f"{self.output(name)} exists already, and nothing is overwritten. Choose another --out."
                raise FileExistsError(message)

    def remove(self, name: str) -> None:
        inside = {output for output in self.written if is_within(output, name)}
        outputs = {name} if self.is_written(name) else inside
        self.check_free(outputs)
        for output in outputs:
            hadoop.remove(self.output(output))
        self.removed.add(name)
        self.written -= inside
        self._continued -= inside

    def local_outputs(self, folder: str = "") -> list[str]:
        # `scandir` was imported before it was redirected, and so lists the working folder alone.
        with scandir(os.path.join(self.work, folder)) as entries:
            found = [(posixpath.join(folder, entry.name), entry.is_dir()) for entry in entries]
        return [file for name, is_folder in found for file in (self.local_outputs(name) if is_folder else [name])]

    def publish(self, names: Iterable[str]) -> None:
        for name in names:
            file = os.path.join(self.work, name)
            hadoop.upload(file, self.to_write(file))

    def check_inputs_were_read(self) -> None:
        """A misspelt name would otherwise leave the job reading the extract that it was tried on."""
        if self._unread:
            raise SystemExit(f"The program never read {', '.join(sorted(self._unread))}. Check the names of --input.")
