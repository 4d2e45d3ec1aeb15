"""The classes of `IPython.display` that hold HTML and pictures."""

import base64
import html
import os
from pathlib import Path
from typing import Any

_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


class _Content:
    """Data that is given, read from a file, or left at a web address, to which it is then a link."""

    def __init__(
        self, data: Any = None, url: str | None = None, filename: str | os.PathLike[str] | None = None
    ) -> None:
        if isinstance(data, str) and data.startswith(("http://", "https://")):
            data, url = None, data
        elif isinstance(data, os.PathLike) or (isinstance(data, str) and self._is_file_name(data)):
            data, filename = None, data
        self.data: Any = data if filename is None else Path(filename).read_bytes()
        self.url = url
        self.filename = filename

    def _is_file_name(self, text: str) -> bool:
        return "<" not in text and os.path.isfile(text)

    def _link(self) -> dict[str, str]:
        address = html.escape(self.url or "")
        return {"text/html": f'<a href="{address}">{address}</a>'}

    def _text(self) -> str:
        return self.data.decode() if isinstance(self.data, bytes) else self.data


class HTML(_Content):
    """HTML to show. Its scripts do not run, and it loads nothing."""

    def _repr_html_(self) -> str:
        return self._link()["text/html"] if self.data is None else self._text()


class SVG(_Content):
    """An SVG picture to show."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        if self.data is None:
            return self._link()
        markup = self._text()
        # An image must name its namespace.
        if "xmlns=" not in markup:
            markup = markup.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        return {"image/svg+xml": markup}


class Image(_Content):
    """A PNG, JPEG, GIF or WebP picture to show, from bytes or a file. One at a web address is shown as a link."""

    def __init__(
        self,
        data: Any = None,
        url: str | None = None,
        filename: str | os.PathLike[str] | None = None,
        format: str | None = None,
        embed: bool | None = None,
        width: int | None = None,
        height: int | None = None,
        *,
        alt: str | None = None,
    ) -> None:
        super().__init__(data, url, filename)
        self.width = width
        self.height = height
        self.alt = alt

    def __repr__(self) -> str:
        return self.alt or str(self.filename or self.url or "Image")

    def _is_file_name(self, text: str) -> bool:
        # Otherwise it is base64, which has no dots.
        return "." in text

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        if self.data is None:
            return self._link(), {}
        data = base64.b64decode(self.data) if isinstance(self.data, str) else bytes(self.data)
        for signature, media_type in _SIGNATURES.items():
            if data.startswith(signature):
                return {media_type: data}, {media_type: {"width": self.width, "height": self.height}}
        raise ValueError(f"{self!r} is not a PNG, JPEG, GIF or WebP picture. For SVG, use IPython.display.SVG.")
