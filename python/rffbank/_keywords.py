"""Turns keywords into a Spec: the plain data that the library takes as a request."""

import difflib
import functools
import inspect
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._channels import spell_channels, spell_columns
from ._library import library, take_json
from ._samples import Input

JOBS = ("predict", "clean", "cancel", "identify", "classify")

Path = str | os.PathLike[str]
# A Spec has each setting by its keyword: a switch, a number, a text, or a list of them. In place of a path it may
# have a file's bytes, or IN_MEMORY for an output that is to be taken from the call.
Spec = dict[str, Any]
IN_MEMORY = object()

# The command's flags that some functions lack, with what takes their place.
_INSTEAD = {
    "output": "it returns its output",
    "json": "rffbank.run returns that as `summary`",
    "quiet": "`progress`=False hides the bar",
    "transpose": "pass x.T, which copies nothing",
}
_INSTEAD_IN_A_BANK = {
    "ahead": "call its method forecast",
    "offline": "that needs a whole recording",
    "report": "rffbank.run gives one for a whole recording",
    "save_state": "call its method save",
    "save_every": "call its method save",
    "block": "it steps the blocks that it is given",
}


@dataclass(frozen=True)
class Setting:
    """One setting, as rffbank_flags describes it."""

    takes: str
    group: str
    help: str


def keywords(job: str) -> dict[str, str]:
    """Returns what each keyword of a job means. The job is a name such as "clean" or "tune clean"."""
    check_job(job.removeprefix("tune "))
    return {keyword: setting.help for keyword, setting in settings_of(job).items()}


def check_job(job: object) -> None:
    if not isinstance(job, str):
        raise TypeError(f'`job` is a {type(job).__name__}; it must be a name such as "clean", before the data')
    if job not in JOBS:
        raise ValueError(f"`job` is {job!r}; it must be one of {', '.join(JOBS)}")


@functools.cache
def settings_of(verb: str) -> dict[str, Setting]:
    """Returns a verb's settings by keyword."""
    flags = take_json(library().rffbank_flags())[verb]
    return {f["key"]: Setting(f["takes"], f["group"], f["key_help"]) for f in flags if not f["concerns_files"]}


_Parameters = ParamSpec("_Parameters")
_Returned = TypeVar("_Returned")


def advising(function: Callable[_Parameters, _Returned]) -> Callable[_Parameters, _Returned]:
    """Has a function answer a keyword that it lacks with advice."""
    known = inspect.signature(function).parameters
    name, instead = ("a Bank", _INSTEAD_IN_A_BANK) if "self" in known else (function.__name__, _INSTEAD)

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **given: _Parameters.kwargs) -> _Returned:
        for keyword in given.keys() - known.keys():
            raise _unknown(name, keyword, known, instead)
        return function(*arguments, **given)

    return call


def _unknown(name: str, keyword: str, known: Iterable[str], instead: Mapping[str, str]) -> TypeError:
    close = difflib.get_close_matches(keyword, known, n=1)
    advice = f"did you mean `{close[0]}`?" if close else "rffbank.keywords(job) lists them"
    return TypeError(f"{name} has no keyword `{keyword}`; {instead.get(keyword, advice)}")


def given_keywords(arguments: Mapping[str, object]) -> dict[str, object]:
    """Returns those of a function's arguments that are settings, and not None."""
    others = ("self", "channels", "job") if "self" in arguments else ("job", "x", "progress")
    return {keyword: value for keyword, value in arguments.items() if keyword not in others and value is not None}


def make_spec(verb: str, given: Mapping[str, object], x: Input, series: Input | None = None) -> Spec:
    """Returns the keywords as a verb's Spec. It leaves out None, and a switch that is off.

    series is None, or stands for the channels of a long frame.
    """
    settings = settings_of(verb)
    spec: Spec = {}
    for keyword, value in given.items():
        setting = settings.get(keyword)
        if value is None or (value is False and not (setting and setting.takes)):
            continue
        if setting is None:
            raise _unknown(verb, keyword, settings, _INSTEAD)
        if setting.takes == "CH":
            spec[keyword] = spell_channels(keyword, value, series or x)
        elif setting.takes == "COL":
            spec[keyword] = spell_columns(keyword, value, x)
        elif setting.takes:
            spec[keyword] = _plain_value(keyword, setting.takes, value)
        elif not isinstance(value, bool | np.bool_):
            raise TypeError(f"`{keyword}` is {value!r}; it must be True or False")
        elif value:
            spec[keyword] = True
    return spec


def _plain_value(keyword: str, takes: str, value: object) -> object:
    if keyword == "settings" and isinstance(value, Mapping):
        try:
            return json.dumps(dict(value)).encode()
        except (TypeError, ValueError) as error:
            raise TypeError(f"`settings` must be what tune returned, or its file: {error}") from None
    if takes.startswith("FILE") and value is IN_MEMORY:
        return value
    if takes.startswith("FILE"):
        return full_path(keyword, value)
    if takes == "DURATION" and isinstance(value, timedelta | Real):
        return f"{value.total_seconds() if isinstance(value, timedelta) else value:f}s"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(int(item) if isinstance(item, bool | np.bool_) else item) for item in value]
    # As text, a number keeps its shortest digits, and one that JSON lacks gets the library's error.
    return str(value)


def full_path(keyword: str, value: object) -> str:
    """Returns a path in full, so that it is never taken for an array's name or for a standard stream."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise TypeError(f"`{keyword}` is {value!r:.60}; it must be a path")
    path = os.path.join(os.getcwd(), os.fsdecode(value))
    if "\0" in path or path != path.encode(errors="replace").decode():
        raise ValueError(f"`{keyword}` is {path!r}; a path must be valid Unicode, with no null character")
    return path
