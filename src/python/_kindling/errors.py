"""Turns the kernel's errors into Python's exceptions."""

from typing import Any


def from_kernel(error: dict[str, Any]) -> BaseException:
    if error["name"] == "CancelledError":
        return KeyboardInterrupt()
    return RuntimeError(error["message"])
