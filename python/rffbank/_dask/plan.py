"""Shares a job's channels out among groups."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .._call import Call
from .._keywords import IN_MEMORY, Spec, make_spec, settings_of
from .._library import Json
from .._samples import Input
from .preview import needs_float64, rate_of
from .task import Group, run_group


@dataclass(frozen=True)
class Plan:
    """How a job is split, and what its output will be."""

    groups: list[Group]
    # The input's columns that are shared out, and how many of them each group gets.
    columns: list[int]
    widths: tuple[int, ...]
    # The input's columns that every group reads.
    shared: list[int]
    # The contents of each keyword that names a file, so that workers need not see the caller's files.
    files: dict[str, bytes]
    # The fewest rows that the first chunk may have.
    least_rows: int
    # The rows of the next chunk that a task must see.
    lookahead: int
    # The rows to forecast, or 0.
    ahead: int

    # These are as in Output.
    dtype: np.dtype[Any]
    names: list[str]
    sources: list[int] | None
    classes: list[list[str]] | None


def make_plan(job: str, x: Input, given: Mapping[str, object]) -> Plan:
    array: Any = x.data
    if math.isnan(array.size):
        raise ValueError("`x` has chunks of unknown size; call its compute_chunk_sizes first")
    if array.size == 0:
        raise ValueError("`x` holds no samples")
    flags = make_spec(job, given, x)
    _check_pure(job, flags)
    # One row of zeros stands in for the samples.
    x = replace(x, data=np.zeros((1, array.shape[1]), array.dtype), labels=x.names, rate=rate_of(x), keys=())
    with Call("describe", job, x, flags | {"output": IN_MEMORY}) as call:
        layout = call.finish()["layout"]
    named = {keyword: flags.pop(keyword) for keyword in ("settings", "state") if keyword in flags}
    files = {keyword: file if isinstance(file, bytes) else Path(file).read_bytes() for keyword, file in named.items()}

    # Dask's own threads fill the cores, and a GPU cluster lists each worker's own device first.
    flags = {"threads": "1", "devices": "0", **flags}
    columns, shared = layout["targets"], layout["inputs"]
    dtype = array.dtype if layout["exact"] else np.dtype(np.float32)
    if not layout["exact"] and job != "classify" and columns and needs_float64(array, columns):
        dtype = np.dtype(np.float64)
    if job == "classify" or "array" in flags or not columns:
        # Any output may depend on any channel.
        columns, shared = list(range(array.shape[1])), []
        widths: tuple[int, ...] = (len(columns),)
        groups = [Group(job, flags, x, 0, dtype, layout["exact"])]
    else:
        widths = _widths(array.chunks[1], len(columns))
        parts = [columns[start:end] for start, end in pairwise(accumulate(widths, initial=0))]
        groups = [_group(job, flags, x, part, layout, dtype) for part in parts]

    # A trial finds a bad setting now, and not in every task. Only the workers know which backends they have.
    portable = {keyword: text for keyword, text in groups[0].flags.items() if settings_of(job)[keyword].group != "run"}
    trial = replace(groups[0], flags={**portable, "backend": "cpu"})
    row = np.full_like(trial.input.data, np.nan, np.float32)
    output, _, _ = run_group(trial, files, row, is_last=True)
    groups[0] = replace(groups[0], outputs=len(output.names))

    sources = layout["targets"] if output.sources else None
    return Plan(
        groups=groups,
        columns=columns,
        widths=widths,
        shared=shared,
        files=files,
        least_rows=array.shape[0] if "offline" in flags else layout["calibrate"],
        lookahead=layout["lookahead"],
        ahead=int(flags.get("ahead", 0)),
        dtype=dtype,
        names=list(map(x.names.__getitem__, sources)) if sources else output.names,
        sources=sources,
        classes=output.classes,
    )


def _check_pure(job: str, flags: Spec) -> None:
    """Refuses what would have a task write a file, which a retry would write again."""
    for keyword in flags:
        if settings_of(job)[keyword].takes.startswith("FILE") and keyword not in ("settings", "state"):
            raise ValueError(f"`{keyword}` is a file for a whole run, and Dask's tasks write none; leave it out")
    if "state" in flags and "freeze" not in flags:
        raise ValueError("Dask's tasks save no checkpoint, so `state` needs `freeze`=True")
    if job == "classify" and "classes" not in flags and "state" not in flags:
        raise ValueError("the labels of a Dask array are not known yet; name the two in `classes`")


def _widths(chunks: tuple[int, ...], targets: int) -> tuple[int, ...]:
    """Keeps the input's chunks if it can. Otherwise all but the last are alike, as Zarr needs."""
    if sum(chunks) == targets and 0 not in chunks:
        return chunks
    whole, rest = divmod(targets, max(chunks))
    return (max(chunks),) * whole + (rest,) * (rest > 0)


def _group(job: str, flags: Spec, x: Input, own: list[int], layout: Json, dtype: np.dtype[Any]) -> Group:
    """Restates a job for an array that has only some of its targets, and then its references or inputs."""
    columns = own + layout["inputs"]
    inputs = f"index:{len(own)}-{len(columns) - 1}"
    flags = dict(flags)
    if job == "identify":
        flags |= {"input": inputs, "target": f"index:0-{len(own) - 1}"}
    else:
        # A pattern leaves the triggers as they are. An index has one filtered.
        named = set(layout["named"] or ())
        flags["channels"] = ",".join(["*", *(f"index:{i}" for i, column in enumerate(own) if column in named)])
    if "ref" in flags:
        flags["ref"] = inputs
    labels = x.labels or ()
    units = x.units and [x.units[column] for column in columns]
    # Whether a label is auxiliary depends on the others, which the group lacks.
    auxiliary = np.flatnonzero(np.isin(own, layout["auxiliary"])).tolist()
    described = Input(x.data[:, columns], [labels[column] for column in columns], units, x.rate, auxiliary=auxiliary)
    return Group(job, flags, described, len(own), dtype, layout["exact"])
