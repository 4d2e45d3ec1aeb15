"""Installs a package of Pyodide's distribution when it is first imported, on the cells' thread and in tasks alike.

The main thread fetches and checks the wheels (`io/packages`), while this thread waits.
"""

import importlib
import io
import json
import os
import shutil
import sys
import time
import zipfile
import zoneinfo
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, ModuleType
from typing import Any

from _kindling import bridge

_SITE_PACKAGES = f"/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages/"

# A function may try an import for each record, and each try could be a request to a server.
_RETRY_SECONDS = 1

_UNKNOWN = (
    "It is not a file of this notebook's, nor in Python's standard library, nor among the packages that Pyodide has "
    "built for the browser. If it is pure Python, add its files."
)
_NO_COLAB = (
    "It is Colab's own. Put the data beside the notebook, or drop it on the page, and read each file by its name."
)


def _ask_kernel(request: dict[str, object]) -> bytes:
    return bridge.call("packages.ask", request)


class _PackageFinder:
    """Asks the finders after it, and turns to the distribution if they have nothing."""

    def __init__(self) -> None:
        self.ask: Callable[[dict[str, object]], bytes] = _ask_kernel
        self._installed: set[str] = set()
        # For each module that could not be had: why, and until when that holds.
        self._refusals: dict[str, tuple[str, float]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is not None or name in sys.stdlib_module_names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        # A mere folder that has a package's name would not hide an installed package either.
        if spec and spec.loader:
            return spec
        # Between this frame and that of whoever looks for the module is importlib's loop over the finders.
        seeker = sys._getframe(2)
        if _is_inside_import_of_package(seeker):
            return spec
        if name == "google" and _is_importing_colab(seeker):
            raise ModuleNotFoundError(f"No module named 'google.colab'. {_NO_COLAB}", name="google.colab")
        reason = self._install(name)
        if reason is None:
            return PathFinder.find_spec(name)
        if spec and reason is _UNKNOWN:
            return spec
        # `importlib.util.find_spec` only asks whether there is one.
        if seeker.f_code.co_name == "find_spec":
            return None
        raise ModuleNotFoundError(f"No module named {name!r}. {reason}", name=name)

    def _install(self, module: str) -> str | None:
        """Gives the reason if it cannot."""
        reason, expiry = self._refusals.get(module, (None, 0))
        if time.monotonic() < expiry:
            return reason
        found = json.loads(self.ask({"module": module}))
        if "wheels" not in found:
            reason = found.get("failure", _UNKNOWN)
            self._refusals[module] = reason, time.monotonic() + (_RETRY_SECONDS if found else float("inf"))
            return reason
        for wheel in found["wheels"]:
            if wheel["name"] not in self._installed:
                _unpack(self._read(wheel))
                self._installed.add(wheel["name"])
        importlib.invalidate_caches()
        return None

    def _read(self, wheel: dict[str, Any]) -> bytearray:
        content = bytearray()
        while len(content) < wheel["bytes"]:
            content += self.ask({"wheel": wheel["name"], "offset": len(content)})
        return content


def _is_inside_import_of_package(frame: FrameType | None) -> bool:
    """What a package needs came with it. Whatever else it tries to import as it starts, it can do without."""
    while frame:
        code = frame.f_code
        is_top_level = "." not in frame.f_globals.get("__name__", ".")
        if code.co_name == "<module>" and is_top_level and code.co_filename.startswith(_SITE_PACKAGES):
            return True
        frame = frame.f_back
    return False


def _is_importing_colab(frame: FrameType | None) -> bool:
    """Its parent `google` is also protobuf's, which is not what the program wants downloaded."""
    while frame and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
        if str(frame.f_locals.get("name")).startswith("google.colab"):
            return True
        frame = frame.f_back
    return False


def _unpack(content: bytearray) -> None:
    """All of it stays in one folder, since others may be the user's own. Native code is linked as it is imported."""
    earlier = set(os.listdir(_SITE_PACKAGES))
    try:
        zipfile.ZipFile(io.BytesIO(content)).extractall(_SITE_PACKAGES)
    except BaseException:
        # After Stop, half a package must not pass for the whole.
        for entry in set(os.listdir(_SITE_PACKAGES)) - earlier:
            path = os.path.join(_SITE_PACKAGES, entry)
            (shutil.rmtree if os.path.isdir(path) else os.remove)(path)
        raise


_finder = _PackageFinder()


def install_finder() -> None:
    os.environ["LD_LIBRARY_PATH"] = _SITE_PACKAGES
    # Only the cells of the command line could see a computer's own zones, so all take those of `tzdata`.
    zoneinfo.reset_tzpath([])
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _finder)


def ask_through(ask: Callable[[str], Any]) -> None:
    """For an executor, which has no kernel. `ask` takes JSON, and gives a JavaScript array of bytes."""
    _finder.ask = lambda request: ask(json.dumps(request)).to_bytes()
