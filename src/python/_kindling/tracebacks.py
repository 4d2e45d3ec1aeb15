"""Turns Python's exceptions into the errors that a cell shows, with the user's frames and no others."""

import linecache
import os
import traceback
from typing import Any

from _kindling.limits import explained
from _kindling.sites import cell_of, file_name_of, is_users_file

Frame = dict[str, Any]

_MAX_FRAMES = 24
_MAX_REPEATS = 3
_MAX_CAUSES = 5
_MAX_MESSAGE_CHARACTERS = 20_000
_MAX_LINE_CHARACTERS = 500


def to_kernel(error: BaseException) -> dict[str, Any]:
    """An `ErrorData`. What the kernel said of an error that came from there is kept, such as a task's frames."""
    if isinstance(error, KeyboardInterrupt):
        return {"name": "CancelledError", "message": "Stopped.", "details": {}}
    given: dict[str, Any] = vars(error).get("_kindling_details_", {})
    details = _without_none(given)
    frames = details["traceback"] = _frames_of(error)
    in_cells = [{"cell": frame["cell"], "line": frame["line"]} for frame in frames if "cell" in frame]
    if in_cells:
        details["site"] = _site_among(in_cells, given, error)
    if isinstance(error, SyntaxError) and _has_users_line(error) and error.offset and error.text:
        details["column"] = max(error.offset, 1)
    if causes := _causes_of(error) + [_with_texts(cause) for cause in details.pop("causes", [])]:
        details["causes"] = causes[-_MAX_CAUSES:]
    return {"name": type(error).__name__, "message": _message_of(error), "details": details}


def _without_none(data: dict[str, Any]) -> dict[str, Any]:
    """The kernel's `undefined` arrives as `None`, and must not go back as `null`."""
    return {
        name: _without_none(part) if isinstance(part, dict) else part for name, part in data.items() if part is not None
    }


def _site_among(frames: list[Frame], given: dict[str, Any], error: BaseException) -> Frame:
    """The kernel may know better, as when the fault is in a plan that an earlier line made, or in a line of SQL."""
    site = given.get("site")
    if not site or given.get("traceback"):
        return frames[-1]
    # It counts the lines of a query from the call, although the text may be in a variable.
    calls = [call for call in traceback.extract_tb(error.__traceback__) if cell_of(call.filename)]
    if calls and ".sql(" in (calls[-1].line or "") and cell_of(calls[-1].filename) == site["cell"]:
        return frames[-1] if site["line"] > (calls[-1].end_lineno or 0) else site
    return site


def _with_texts(cause: dict[str, Any]) -> dict[str, Any]:
    return {**cause, "traceback": [_with_text(frame) for frame in cause["traceback"]]}


def _has_users_line(error: SyntaxError) -> bool:
    return bool(error.lineno and error.filename and is_users_file(error.filename))


def _message_of(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and _has_users_line(error):
        message = error.msg
    else:
        # This is Python's own wording, with its suggestion for a misspelt name, and the exception's notes.
        summary = traceback.TracebackException(type(error), error, error.__traceback__, limit=0, compact=True)
        lines = "".join(summary.format_exception_only(show_group=True))
        message = lines.partition(summary.exc_type_str)[2].removeprefix(":").removeprefix(" ").removesuffix("\n")
    message = explained(error, message)
    if len(message) > _MAX_MESSAGE_CHARACTERS:
        return f"{message[:_MAX_MESSAGE_CHARACTERS]}… ({len(message):,} characters in all)"
    return message


def _frames_of(error: BaseException) -> list[Frame]:
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if line and is_users_file(frame.f_code.co_filename)
    ]
    if isinstance(error, SyntaxError) and _has_users_line(error):
        places.append((str(error.filename), error.lineno or 1, "<module>"))
    in_task = vars(error).get("_kindling_details_", {}).get("traceback") or []
    return [_with_text(frame) for frame in _shortened(places) + in_task]


def _shortened(places: list[tuple[str, int, str]]) -> list[Frame]:
    kept: list[Frame] = []
    for index, (file, line, name) in enumerate(places):
        if index >= _MAX_REPEATS and len(set(places[index - _MAX_REPEATS : index + 1])) == 1:
            kept[-1]["omitted"] = kept[-1].get("omitted", 0) + 1
        else:
            cell = cell_of(file)
            kept.append({**({"cell": cell} if cell else {"file": file}), "line": line, "name": name})
    if len(kept) <= _MAX_FRAMES:
        return kept
    half = _MAX_FRAMES // 2
    first, middle, last = kept[:half], kept[half:-half], kept[-half:]
    first[-1]["omitted"] = first[-1].get("omitted", 0) + sum(1 + frame.get("omitted", 0) for frame in middle)
    return first + last


def _with_text(given: Frame) -> Frame:
    """Executors do not have the text of cells, so a task's frames get theirs when they reach the driver."""
    frame = _without_none(given)
    if "text" not in frame:
        file = file_name_of(frame["cell"]) if "cell" in frame else frame["file"]
        linecache.checkcache(file)
        if text := linecache.getline(file, frame["line"]).rstrip():
            frame["text"] = text[:_MAX_LINE_CHARACTERS]
    if "file" in frame:
        frame["file"] = frame["file"].removeprefix(os.path.join(os.getcwd(), ""))
    return frame


def _causes_of(error: BaseException) -> list[dict[str, Any]]:
    causes: list[dict[str, Any]] = []
    seen = {id(error)}
    while (cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__)) is not None:
        if id(cause) in seen or len(causes) == _MAX_CAUSES:
            break
        seen.add(id(cause))
        # One that never passed through the user's code was the library's own business.
        if frames := _frames_of(cause):
            name, message, is_direct = type(cause).__name__, _message_of(cause), cause is error.__cause__
            causes.insert(0, {"name": name, "message": message, "traceback": frames, "isDirect": is_direct})
        error = cause
    return causes
