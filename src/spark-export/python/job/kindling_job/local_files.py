"""Lets Python's own file functions see the inputs and Spark's outputs, as if they were in the working folder."""

import builtins
import contextlib
import errno
import glob
import io
import os
import pathlib
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from os import lstat, rmdir, scandir
from typing import IO, Any

from . import hadoop
from .listing import Entry, Listing
from .locations import Locations, is_within


def _exists(path: str) -> bool:
    with contextlib.suppress(OSError):
        return bool(lstat(path))
    return False


class _LocalFiles:
    def __init__(self, locations: Locations, downloads: str) -> None:
        self.locations = locations
        self.downloads = downloads
        self.opened: weakref.WeakSet[IO[Any]] = weakref.WeakSet()

    def name_of(self, path: object) -> str | None:
        """None for a descriptor, and for a path that means what it says."""
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(text, str) or not text:
            return None
        name = self.locations.name_of(text)
        return name if not hadoop.is_absolute(name) or self.locations.input(name) else None

    def places_of(self, name: str, downloads: bool = False) -> list[str]:
        """The files or folders that have this name, the newest first."""
        places = [] if hadoop.is_absolute(name) else [os.path.join(self.locations.work, name)]
        is_output = any(is_within(name, own) or is_within(own, name) or name == "." for own in self.locations.written)
        # What Spark wrote stands in for an input of that name, whose parts may have other names.
        found = None if self.locations.is_written(name) else self.locations.input(name)
        for location in [*([self.locations.output(name)] if is_output else []), *(["".join(found)] if found else [])]:
            if local := hadoop.local_path(location):
                places.append(local)
            elif not any(map(_exists, places)) and hadoop.exists(location):
                if not downloads:
                    raise RuntimeError(f'"{name}" is at {location}, which Python can open, but not list or examine.')
                places.append(os.path.join(tempfile.mkdtemp(dir=self.downloads), "file"))
                hadoop.download(location, places[-1])
        return [place for place in places if _exists(place)]

    def opening(self, real: Callable[..., IO[Any]]) -> Callable[..., IO[Any]]:
        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> IO[Any]:
            name = self.name_of(file)
            if name is None or ("opener" in kwargs and "r" not in mode):
                return real(file, mode, *args, **kwargs)
            places = self.places_of(name, downloads=True) if "w" not in mode else []
            if not set(mode) & set("wax+"):
                return real(places[0] if places else file, mode, *args, **kwargs)
            own = self.place_to_write(name)
            self.locations.check_free([name])
            if places and places[0] != own:
                with real(places[0], "rb") as source, real(own, "wb") as copy:
                    shutil.copyfileobj(source, copy)
            opened = real(own, mode, *args, **kwargs)
            self.opened.add(opened)
            return opened

        return open_file

    def place_to_write(self, name: str) -> str:
        if hadoop.is_absolute(name) or is_within(name, ".."):
            raise PermissionError(f'"{name}" is not in the folder of the job. Write to a name such as "result.txt".')
        own = os.path.join(self.locations.work, name)
        if self.places_of(os.path.dirname(name) or "."):
            _make_folders(os.path.dirname(own))
        return own

    def examining(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def examine(path: Any, *args: Any, **kwargs: Any) -> Any:
            name = self.name_of(path) if kwargs.get("dir_fd") is None else None
            return real(next(iter(self.places_of(name)), path) if name else path, *args, **kwargs)

        return examine

    def scan(self, path: Any = ".") -> Any:
        name = self.name_of(path)
        folders = self.places_of(name) if name else []
        if not name or not folders:
            return scandir(path)
        entries = {entry.name: entry for folder in reversed(folders) for entry in scandir(folder)}
        for removed in self.locations.removed:
            if (os.path.dirname(removed) or ".") == name and not self.places_of(removed):
                entries.pop(os.path.basename(removed), None)
        return Listing(Entry(os.fspath(path), entry) for entry in entries.values())

    def listing(self, real: Callable[..., Any]) -> Callable[..., Any]:
        return lambda path=".": [entry.name for entry in self.scan(path)] if self.name_of(path) else real(path)

    def entering(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def change_folder(path: Any) -> None:
            name = self.name_of(path)
            if name and not hadoop.is_absolute(name) and os.path.isdir(path):
                path = os.path.normpath(os.path.join(self.locations.work, name))
                _make_folders(path)
            real(path)

        return change_folder

    def renaming(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def rename(src: Any, dst: Any, **descriptors: Any) -> None:
            if descriptors or self.name_of(src) == self.name_of(dst):
                real(src, dst, **descriptors)
            elif os.path.isdir(src):
                shutil.copytree(src, dst)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst)
                os.remove(src)

        return rename

    def making(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def make_folder(path: Any, *args: Any, **kwargs: Any) -> Any:
            name = self.name_of(path)
            return real(self.place_to_write(name) if name else path, *args, **kwargs)

        return make_folder

    def removing(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def remove(path: Any, *args: Any, **kwargs: Any) -> Any:
            name = self.name_of(path) if kwargs.get("dir_fd") is None else None
            if name is None or not self.places_of(name):
                return real(path, *args, **kwargs)
            if real is rmdir and os.listdir(path):
                raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
            self.locations.remove(name)
            if not hadoop.is_absolute(name) and _exists(own := os.path.join(self.locations.work, name)):
                real(own, *args, **kwargs)

        return remove


def _make_folders(path: str, make: Callable[[str], None] = os.mkdir) -> None:
    if not _exists(path):
        _make_folders(os.path.dirname(path))
        make(path)


def _holders() -> list[Any]:
    """The file functions' own modules, and the parts of the standard library that keep them under other names."""
    modules = [builtins, io, os, shutil, sys.modules.get("bz2"), sys.modules.get("tarfile")]
    classes = [getattr(glob, "_StringGlobber", None), getattr(pathlib, "_NormalAccessor", None)]
    return [holder for holder in modules + classes if holder]


@contextlib.contextmanager
def redirected(locations: Locations) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="kindling-job-") as downloads, contextlib.ExitStack() as restore:
        files = _LocalFiles(locations, downloads)
        replacements = {
            id(real): replace(real)
            for module, names, replace in [
                (builtins, ["open"], files.opening),
                (os, ["access", "getxattr", "listxattr", "lstat", "stat"], files.examining),
                (os, ["scandir"], lambda _: files.scan),
                (os, ["listdir"], files.listing),
                (os, ["chdir"], files.entering),
                (os, ["mkdir"], files.making),
                (os, ["rename", "replace"], files.renaming),
                (os, ["remove", "rmdir", "unlink"], files.removing),
                (shutil, ["rmtree"], files.removing),
            ]
            for name in names
            if (real := getattr(module, name, None))
        }
        for holder in _holders():
            for name, value in list(vars(holder).items()):
                if replacement := replacements.get(id(value.__func__ if type(value) is staticmethod else value)):
                    restore.callback(setattr, holder, name, value)
                    setattr(holder, name, staticmethod(replacement) if isinstance(holder, type) else replacement)
        try:
            yield
        finally:
            for file in files.opened:
                file.close()
