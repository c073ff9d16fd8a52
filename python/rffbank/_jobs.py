"""The jobs as functions."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._call import Call
from ._keywords import check_job, spell
from ._kinds import Kind, is_lazy, kind_of
from ._progress import Progress, listening
from ._result import Data, Report, Result, read_events, read_scores
from ._tune import with_settings_file

# The keywords that name a further output. Each is also an attribute of Result.
_MEASURES = ("lower", "upper", "deviations", "z_scores")


def predict(x: Data, *, progress: Progress = None, **flags: object) -> Data:
    """Predicts each sample from its channel's past.

    Args:
        x: Samples × channels, with NaN for a gap. The result is of the same kind.
        progress: True, False, or a function of (done, total). By default a long call shows a bar.
        **flags: The flags of `rffbank predict`, such as `horizon=10`. `keywords("predict")` lists them.
    """
    return _output("predict", x, progress, flags)


def clean(x: Data, *, progress: Progress = None, **flags: object) -> Data:
    """Replaces impulses and fills gaps. Every other sample comes back exactly, in its own type.

    Args:
        x: Samples × channels, with NaN for a gap. The result is of the same kind.
        progress: As in `predict`.
        **flags: The flags of `rffbank clean`, such as `threshold=8`, `array=True` or `offline=True`.
    """
    return _output("clean", x, progress, flags)


def cancel(x: Data, *, progress: Progress = None, **flags: object) -> Data:
    """Takes from each channel what the reference channels explain.

    Args:
        x: Samples × channels. The result is of the same kind, and only a Raw keeps the references.
        progress: As in `predict`.
        **flags: The flags of `rffbank cancel`. Give `ref`, such as `[1, 5]` or `"ECG"`, or else `mains`.
    """
    return _output("cancel", x, progress, flags)


def identify(x: Data, *, progress: Progress = None, **flags: object) -> Data:
    """Learns how target channels follow from input channels, and returns its estimate of the targets.

    Args:
        x: Samples × channels. The result is of the same kind.
        progress: As in `predict`.
        **flags: The flags of `rffbank identify`. Give `input` and `target`.
    """
    return _output("identify", x, progress, flags)


def classify(x: Data, *, progress: Progress = None, **flags: object) -> Data:
    """Learns to tell two classes of rows apart, and returns each row's label as predicted before it was seen.

    Args:
        x: Rows × columns. The result is of the same kind. In a frame, labels may be text.
        progress: As in `predict`.
        **flags: The flags of `rffbank classify`. Give `label`. The other columns are the features.
    """
    return _output("classify", x, progress, flags)


def run(job: str, x: Data, *, progress: Progress = None, **flags: object) -> Result[Data]:
    """Does a job, and returns its output together with its scores, events and report.

    Args:
        job: "predict", "clean", "cancel", "identify" or "classify".
        x: As in that job's function, but not a Dask array.
        progress: As in `predict`.
        **flags: As in that job's function. `report=False` and `events=False` save the time that those take.
            `coverage` adds a band to the result, and `deviations=True` and `z_scores=True` add those.
    """
    check_job(job)
    kind = kind_of(x, flags.get("label"))
    if is_lazy(kind.input.data):
        raise TypeError(f"`x` is lazy, and has no scores yet; call rffbank.{job}, or compute a part of it first")
    wanted = {"report": True, "events": True} if job == "clean" else {"report": True}
    if flags.get("coverage"):
        wanted |= {"lower": True, "upper": True}
    return _run(job, kind, progress, wanted | flags)


def _output(job: str, x: Data, progress: Progress, flags: dict[str, object]) -> Data:
    for keyword in ("report", "events", *_MEASURES):
        if flags.get(keyword) is True:
            raise TypeError(f'`{keyword}` must be a path here; rffbank.run("{job}", x, …).{keyword} is an object')
    if flags.get("coverage") and not (flags.get("lower") or flags.get("upper")):
        raise TypeError(f'`coverage` makes a band, which rffbank.run("{job}", x, …) returns as `lower` and `upper`')
    kind = kind_of(x, flags.get("label"))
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
        spelled = spell(job, given, x)

        with Call("run", job, x, spelled, ["output", *in_memory]) as call, listening(progress, job) as listener:
            reply = call.finish(listener)
            output = call.take()
            measures = {keyword: kind.wrap(call.take(keyword)) for keyword in in_memory}

        report = events = None
        if "report" in spelled:
            report = Report(Path(spelled["report"]).read_text(encoding="utf-8"))
        if "events" in spelled:
            events = read_events(spelled["events"], output.names, float(spelled.get("sample_rate", 0)) or x.rate)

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
