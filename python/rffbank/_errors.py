"""Turns the command's errors and warnings into Python's."""

import inspect
import re
import warnings
from pathlib import Path

from ._library import Json

_FLAG = re.compile(r"(?<![\w/\"'-])--([a-z]+(?:-[a-z]+)*)")


class RffbankWarning(UserWarning):
    """Something about the data or the result that the caller should know."""


def in_keywords(message: str) -> str:
    """Rewords a message that names flags, so that --sample-rate becomes `sample_rate`."""
    message = message.replace("try rffbank tune", "try rffbank.tune").replace("`make cuda`", "`make cuda-wheel`")
    return _FLAG.sub(lambda flag: "`" + flag[1].replace("-", "_") + "`", message)


def exception(error: Json) -> Exception:
    """Returns the exception for an error of the library."""
    message = in_keywords(error["message"])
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
    warnings.warn(in_keywords(message), RffbankWarning, stacklevel=level)
