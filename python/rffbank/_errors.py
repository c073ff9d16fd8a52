"""Turns the library's errors and warnings into Python's."""

import inspect
import warnings
from pathlib import Path

from ._library import Json


class RffbankWarning(UserWarning):
    """Something about the data or the result that the caller should know."""


def exception(error: Json) -> Exception:
    """Returns the exception for an error of the library."""
    message = error["message"]
    if error["errno"]:
        return OSError(error["errno"], message)
    kinds = {"value": ValueError, "file": OSError, "memory": MemoryError, "internal": RuntimeError}
    return kinds[error["kind"]](message)


def warn(message: str) -> None:
    """Warns at the caller's own line."""
    level = 1
    frame = inspect.currentframe()
    while frame and Path(__file__).parent in Path(frame.f_code.co_filename).parents:
        level += 1
        frame = frame.f_back
    warnings.warn(message, RffbankWarning, stacklevel=level)
