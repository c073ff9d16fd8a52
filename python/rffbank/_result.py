"""What `run` returns."""

import csv
import html
import io
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ._library import Json
from ._samples import Array

Data = TypeVar("Data")


@dataclass(frozen=True, repr=False)
class Report:
    """A page with each channel's score, traces and spectra. A notebook shows it."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, which needs no other file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        page = html.escape(self.html)
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts" style="width:100%;height:80vh;border:0"></iframe>'


@dataclass(frozen=True, repr=False, eq=False)
class Result(Generic[Data]):
    """A job's output, with all that the command would say of it. It prints as the table of scores.

    Attributes:
        output: What the job's own function returns.
        scores: A record for each channel, or for each label of classify. A figure that does not exist is NaN.
        events: A record for each sample that clean changed, or with `array` for each stretch of damage.
        report: The page of traces and spectra.
        summary: What the command prints with --json.
        table: The table of scores, as text.
        notes: What was read, which backend ran, and which triggers were passed through.
        lower: The lower bound of the band that `coverage` asks for. It and those below are shaped like the output.
        upper: The band's upper bound.
        deviations: The running deviation of each prediction's error.
        z_scores: Each sample less its prediction, in those deviations.

    The records are NumPy's, so `result.scores["name"]` is a column and `pandas.DataFrame(result.scores)` a frame.
    """

    output: Data
    scores: Array
    events: Array | None
    report: Report | None
    summary: Json
    table: str
    notes: list[str]
    lower: Data | None = None
    upper: Data | None = None
    deviations: Data | None = None
    z_scores: Data | None = None

    def __repr__(self) -> str:
        return self.table

    def _repr_html_(self) -> str:
        return self.report._repr_html_() if self.report else f"<pre>{html.escape(self.table)}</pre>"


def read_scores(summary: Json) -> Array:
    """Returns the channels or labels of a job's JSON as records."""
    rows = summary.get("channels") or summary.get("labels") or []
    if "channels" in summary:
        rows = [{**row, "worse": row.get("worse", False)} for row in rows]
    keys = dict.fromkeys(key for row in rows for key in row)
    return _records({key: _column([row.get(key, math.nan) for row in rows]) for key in keys})


def _column(values: Sequence[object]) -> Array:
    if all(isinstance(value, int | float) for value in values):
        return np.array(values)
    return np.fromiter(values, dtype=object)


def _records(columns: dict[str, Array]) -> Array:
    rows = max(map(len, columns.values()), default=0)
    records = np.empty(rows, [(key, column.dtype) for key, column in columns.items()])
    for key, column in columns.items():
        records[key] = column
    return records


def read_events(table: bytes, names: Sequence[str], rate: float) -> Array:
    """Returns clean's table of events as records, each with its row."""
    text = table.decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t" if text.startswith("time\t") else ",")
    known = set(names)

    def name(cell: str) -> str:
        # The table has an apostrophe before a name that a spreadsheet would run.
        return cell if cell in known else cell.removeprefix("'")

    parsers: dict[str, tuple[Callable[[str], Any], type]] = {
        "channel": (name, object),
        "kind": (str, object),
        "row": (int, np.int64),
        "samples": (int, np.int64),
        "repaired": ("yes".__eq__, np.bool_),
    }
    columns = {}
    for i, key in enumerate(header):
        parse, dtype = parsers.get(key, (lambda cell: float(cell or "nan"), np.float64))
        columns[key] = np.array([parse(row[i]) for row in rows], dtype)
    # The table's own rows count the absent ones too, which have no time.
    rows_by_time = np.rint(columns["time"] * (rate or 1))
    columns["row"] = np.where(np.isnan(rows_by_time), columns.get("row", -1), rows_by_time).astype(np.int64)
    return _records(columns)
