"""Runs a job on a whole recording."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._call import Call, spec_for
from ._keywords import check_job
from ._kinds import Kind, is_lazy, kind_of
from ._progress import Progress, listening
from ._result import Data, Report, Result, read_events, read_scores
from ._tune import with_settings_file

# The keywords that name a further output. Each is also an attribute of Result.
_MEASURES = ("lower", "upper", "deviations", "z_scores")


def result_of(job: str, x: Data, progress: Progress, flags: dict[str, object]) -> Result[Data]:
    """Does a job for `run`."""
    check_job(job)
    kind = kind_of(x, flags)
    if is_lazy(kind.input.data):
        raise TypeError(f"`x` is lazy, and has no scores yet; call rffbank.{job}, or compute a part of it first")
    wanted = {"report": True, "events": True} if job == "clean" else {"report": True}
    if flags.get("coverage"):
        wanted |= {"lower": True, "upper": True}
    return _run(job, kind, progress, wanted | flags)


def output_of(job: str, x: Data, progress: Progress, flags: dict[str, object]) -> Data:
    """Does a job for its own function."""
    for keyword in ("report", "events", *_MEASURES):
        if flags.get(keyword) is True:
            raise TypeError(f'`{keyword}` must be a path here; rffbank.run("{job}", x, …).{keyword} is an object')
    if flags.get("coverage") and not (flags.get("lower") or flags.get("upper")):
        raise TypeError(f'`coverage` makes a band, which rffbank.run("{job}", x, …) returns as `lower` and `upper`')
    kind = kind_of(x, flags)
    output: Data
    if is_lazy(kind.input.data):
        from ._dask import run_lazily

        output = kind.wrap(run_lazily(job, kind.input, flags))
    else:
        output = _run(job, kind, progress, flags).output
    return output


def _run(job: str, kind: Kind, progress: Progress, flags: Mapping[str, object]) -> Result[Any]:
    x = kind.input
    annotates = kind.holds_annotations and job == "clean" and bool(flags.get("array"))
    with TemporaryDirectory(prefix="rffbank-") as folder:
        given = with_settings_file(flags, Path(folder))
        if annotates and not given.get("events"):
            given["events"] = True
        for keyword, name in (("report", "report.html"), ("events", "events.csv")):
            if _is_switch(given, keyword):
                given[keyword] = Path(folder, name) if given[keyword] else None
        in_memory = [keyword for keyword in _MEASURES if given.get(keyword) is True]
        given |= {keyword: keyword if given[keyword] else None for keyword in _MEASURES if _is_switch(given, keyword)}
        spec = spec_for(job, given, x)

        with Call("run", job, x, spec, ["output", *in_memory]) as call, listening(progress, job) as listener:
            reply = call.finish(listener)
            output = call.take()
            measures = {keyword: kind.wrap(call.take(keyword)) for keyword in in_memory}

        report = events = None
        if "report" in spec:
            report = Report(Path(spec["report"]).read_text(encoding="utf-8"))
        if "events" in spec:
            events = read_events(spec["events"], output.names, output.rate)

    wrapped = kind.wrap(output)
    if annotates and events is not None:
        kind.annotate(wrapped, events)
    # The arrays and the scratch files have no paths that a caller could use.
    paths = ("input", "output", "report", "events", *_MEASURES)
    summary = {key: value for key, value in reply["result"].items() if key not in paths}
    return Result(wrapped, read_scores(summary), events, report, summary, reply["table"], call.tell(), **measures)


def _is_switch(given: Mapping[str, object], keyword: str) -> bool:
    """Whether a keyword that names a file has True or False in place of a path."""
    return isinstance(given.get(keyword), bool)
