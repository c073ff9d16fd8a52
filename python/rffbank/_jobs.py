"""Runs a job on a whole recording."""

from collections.abc import Mapping
from typing import Any

from ._call import Call, spec_for
from ._keywords import IN_MEMORY, check_job
from ._kinds import Kind, is_lazy, kind_of
from ._progress import Progress, listening
from ._result import Data, Report, Result, read_events, read_scores

# The keywords that name a further output. Each is also an attribute of Result.
MEASURES = ("lower", "upper", "deviations", "z_scores")
EXTRAS = ("report", "events", *MEASURES)


def result_of(job: str, x: Data, progress: Progress, flags: dict[str, object]) -> Result[Data]:
    """Does a job for `run`."""
    check_job(job)
    kind = kind_of(x, flags)
    if is_lazy(kind.input.data):
        raise TypeError(f"`x` is lazy, and has no scores yet; call rffbank.{job}, or compute a part of it first")
    return _run(job, kind, progress, {"report": True} | usual_extras(job, bool(flags.get("coverage"))) | flags)


def output_of(job: str, x: Data, progress: Progress, flags: dict[str, object]) -> Data:
    """Does a job for its own function."""
    for keyword in EXTRAS:
        if flags.get(keyword) is True:
            raise TypeError(f'`{keyword}` must be a path here; rffbank.run("{job}", x, …).{keyword} is an object')
    if flags.get("coverage") and not (flags.get("lower") or flags.get("upper")):
        raise TypeError(f'`coverage` makes a band, which rffbank.run("{job}", x, …) returns as `lower` and `upper`')
    kind = kind_of(x, flags)
    output: Data
    if is_lazy(kind.input.data):
        from ._dask import run_lazily

        output = kind.wrap(run_lazily(job, kind.input, in_memory(flags)))
    else:
        output = _run(job, kind, progress, flags).output
    return output


def usual_extras(job: str, has_band: bool) -> dict[str, object]:
    """Returns the further outputs that a Result has unless it is told otherwise."""
    return {"events": job == "clean", "lower": has_band, "upper": has_band}


def in_memory(flags: Mapping[str, object]) -> dict[str, object]:
    """Returns the keywords with IN_MEMORY for each further output that is True, and without those that are False."""
    switched = {keyword: flags[keyword] for keyword in EXTRAS if isinstance(flags.get(keyword), bool)}
    others = {keyword: value for keyword, value in flags.items() if keyword not in switched}
    return others | {keyword: IN_MEMORY for keyword, is_wanted in switched.items() if is_wanted}


def _run(job: str, kind: Kind, progress: Progress, flags: dict[str, object]) -> Result[Any]:
    if kind.holds_annotations and job == "clean" and flags.get("array") and not flags.get("events"):
        flags = flags | {"events": True}
    spec = spec_for(job, in_memory(flags), kind.input) | {"output": IN_MEMORY}
    with Call("run", job, kind.input, spec) as call, listening(progress, job) as listener:
        call.finish(listener)
        return take_result(call, kind)


def take_result(call: Call, kind: Kind) -> Result[Any]:
    """Hands over all that a job's call has made."""
    spec, output = call.spec, call.take()
    measures = {keyword: kind.wrap(call.take(keyword)) for keyword in MEASURES if spec.get(keyword) is IN_MEMORY}
    report = Report(call.take_file("report").decode()) if "report" in spec else None
    wrapped, events = kind.wrap(output), None
    if "events" in spec:
        events = read_events(call.take_file("events"), output.names, output.rate)
        if spec.get("array"):
            bad = call.reply["result"]["array"]["bad_channels"]
            kind.annotate(wrapped, events, [channel["name"] for channel in bad if not channel["rebuilt"]])
    # What was in memory has no path that a caller could use.
    summary = {key: value for key, value in call.reply["result"].items() if key not in ("input", "output", *EXTRAS)}
    return Result(wrapped, read_scores(summary), events, report, summary, call.reply["table"], call.tell(), **measures)
