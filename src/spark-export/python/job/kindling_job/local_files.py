"""Lets Python's own file functions see the inputs and Spark's outputs, as if they were in the working folder."""

import builtins
import contextlib
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from os import lstat, scandir
from typing import IO, Any

from . import hadoop
from .locations import Locations, is_within


def _exists(path: str) -> bool:
    with contextlib.suppress(OSError):
        return bool(lstat(path))
    return False


class _Listing:
    """What `os.scandir` gives, for several folders at once. Of entries with one name, the first counts."""

    def __init__(self, folders: list[str]) -> None:
        entries = {entry.name: entry for folder in reversed(folders) for entry in scandir(folder)}
        self._entries = iter(entries.values())

    def __iter__(self) -> "_Listing":
        return self

    def __next__(self) -> os.DirEntry[str]:
        return next(self._entries)

    def __enter__(self) -> "_Listing":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())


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
        # A folder that the program has changed into is part of the name.
        name = self.locations.name_of(text if hadoop.is_absolute(text) else os.path.join(os.getcwd(), text))
        return name if not hadoop.is_absolute(name) or self.locations.input(name) else None

    def places_of(self, name: str, downloads: bool = False) -> list[str]:
        """The files or folders that have this name, the newest first."""
        places = [] if hadoop.is_absolute(name) else [os.path.join(self.locations.work, name)]
        is_output = any(is_within(name, own) or is_within(own, name) or name == "." for own in self.locations.written)
        found = self.locations.input(name)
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
        return _Listing(folders) if folders else scandir(path)

    def listing(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def list_folder(path: Any = ".") -> Any:
            name = self.name_of(path)
            if name is None:
                return real(path)
            entries = [entry.name for entry in self.scan(path)]
            return [each for each in entries if os.path.normpath(f"{name}/{each}") not in self.locations.removed]

        return list_folder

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
            self.locations.remove(name)
            if not hadoop.is_absolute(name) and not is_within(name, "..") and self.places_of(name):
                real(os.path.join(self.locations.work, name), *args, **kwargs)

        return remove


def _make_folders(path: str, make: Callable[[str], None] = os.mkdir) -> None:
    if not _exists(path):
        _make_folders(os.path.dirname(path))
        make(path)


@contextlib.contextmanager
def redirected(locations: Locations) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="kindling-job-") as downloads, contextlib.ExitStack() as restore:
        files = _LocalFiles(locations, downloads)
        for module, names, replace in [
            (builtins, ["open"], files.opening),
            (io, ["open"], files.opening),
            (os, ["access", "lstat", "stat"], files.examining),
            (os, ["scandir"], lambda _: files.scan),
            (os, ["listdir"], files.listing),
            (os, ["mkdir"], files.making),
            (os, ["remove", "unlink"], files.removing),
            (shutil, ["rmtree"], files.removing),
        ]:
            for name in names:
                restore.callback(setattr, module, name, getattr(module, name))
                setattr(module, name, replace(getattr(module, name)))
        try:
            yield
        finally:
            for file in files.opened:
                file.close()
