"""Turns keywords into the command's flags. The library lists those, so a new flag is a keyword at once."""

import difflib
import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real

import numpy as np

from ._channels import spell_channels
from ._errors import in_keywords
from ._library import library, take_json
from ._samples import Input

JOBS = ("predict", "clean", "cancel", "identify", "classify")


# The command's flags that are no keywords, with what takes their place.
_INSTEAD = {
    "output": "it returns its output",
    "json": "rffbank.run returns that as `summary`",
    "quiet": "`progress`=False hides the bar",
    "transpose": "pass x.T, which copies nothing",
}


@dataclass(frozen=True)
class Flag:
    """One flag, as rffbank_flags describes it."""

    name: str
    takes: str
    group: str
    help: str

    @property
    def concerns_files(self) -> bool:
        """Whether it says how to read the input or write the output, which here are arrays."""
        return self.name in ("output", "output-format") or (self.group == "read" and self.name != "sample-rate")


def keywords(job: str) -> dict[str, str]:
    """Returns what each keyword of a job means. The job is a name such as "clean" or "tune clean"."""
    check_job(job.removeprefix("tune "))
    return {keyword: in_keywords(flag.help) for keyword, flag in flags_of(job).items()}


def check_job(job: object) -> None:
    if not isinstance(job, str):
        raise TypeError(f'`job` is a {type(job).__name__}; it must be a name such as "clean", before the data')
    if job not in JOBS:
        raise ValueError(f"`job` is {job!r}; it must be one of {', '.join(JOBS)}")


@functools.cache
def flags_of(verb: str) -> dict[str, Flag]:
    """Returns a verb's flags by keyword."""
    flags = [Flag(**described) for described in take_json(library().rffbank_flags())[verb]]
    return {flag.name.replace("-", "_"): flag for flag in flags if not flag.concerns_files}


def spell(verb: str, given: Mapping[str, object], x: Input) -> dict[str, str]:
    """Returns the text of each keyword as a flag's value. It leaves out None, and a switch that is off."""
    flags = flags_of(verb)
    spelled = {}
    for keyword, value in given.items():
        if keyword not in flags:
            close = difflib.get_close_matches(keyword, flags, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f'rffbank.keywords("{verb}") lists them'
            raise TypeError(f"{verb} has no keyword `{keyword}`; {_INSTEAD.get(keyword, advice)}")
        if value is None:
            continue
        takes = flags[keyword].takes
        if takes:
            spelled[keyword] = _spell_value(keyword, takes, value, x)
        elif not isinstance(value, bool | np.bool_):
            raise TypeError(f"`{keyword}` is {value!r}; it must be True or False")
        elif value:
            spelled[keyword] = "true"
    return spelled


def _spell_value(keyword: str, takes: str, value: object, x: Input) -> str:
    if takes == "CH":
        return spell_channels(keyword, value, x)
    if takes.startswith("FILE"):
        return spell_path(keyword, value)
    if takes == "DURATION" and isinstance(value, timedelta | Real):
        return f"{value.total_seconds() if isinstance(value, timedelta) else value:f}s"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(_spell_item(item) for item in value)
    return str(value)


def _spell_item(item: object) -> str:
    if isinstance(item, bool | np.bool_):
        return str(int(item))
    return str(item).replace(",", "\\,")


def spell_path(keyword: str, value: object) -> str:
    """Returns a path in full, so that it is never taken for an array's name or for a standard stream."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise TypeError(f"`{keyword}` is {value!r:.60}; it must be a path")
    path = os.path.join(os.getcwd(), os.fsdecode(value))
    if "\0" in path or path != path.encode(errors="replace").decode():
        raise ValueError(f"`{keyword}` is {path!r}; a path must be valid Unicode, with no null character")
    return path
