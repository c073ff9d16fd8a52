"""What goes into a job and what comes out, as plain arrays of samples × channels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Key:
    """A level of an index, or a column of times, names or whole numbers. The library decides what it is for."""

    name: str
    # None for a level of the index.
    column: int | None
    # 8 bytes a row: numbers, dates, durations, or indices into the words.
    cells: Array
    # The zone of dates that are in UTC.
    zone: str = ""
    words: list[str] | None = None


@dataclass(frozen=True)
class Input:
    """An array, which may be Dask's, with what is known of its channels."""

    data: Array
    # What the caller calls each channel, or None if they have only positions.
    labels: Sequence[Hashable] | None = None
    units: Sequence[str] | None = None
    # Samples a second, or 0 if not known.
    rate: float = 0.0
    # The columns that are known to hold event codes.
    triggers: Sequence[int] = ()
    # Those that are not the recording's data, or None if only their labels can tell.
    auxiliary: Sequence[int] | None = None
    # Those that are marked as bad.
    bad: Sequence[int] = ()
    # The columns of each type, such as "eog", that a list of channels may name.
    types: dict[str, list[int]] = field(default_factory=dict)
    # The rows that do not follow on from the row before.
    breaks: Sequence[int] = ()
    # 0, or the rows that a job is to step. It only looks at the rest, with which the next piece starts.
    own_rows: int = 0
    # The distinct words of each column that holds no numbers. Its samples are indices into them.
    words: dict[int, list[str]] = field(default_factory=dict)
    # Whether the columns may be times or name series, as a table's may.
    is_table: bool = False
    keys: Sequence[Key] = ()

    @property
    def levels(self) -> list[str]:
        """The names of the levels of the index. The library counts them before the columns."""
        return [key.name for key in self.keys if key.column is None]

    def part(self, rows: slice) -> "Input":
        """Returns some of the rows."""
        keys = [replace(key, cells=key.cells[rows]) for key in self.keys]
        return replace(self, data=self.data[rows], keys=keys)

    @property
    def names(self) -> list[str]:
        """Each channel's name in messages, settings and checkpoints."""
        if self.labels is None:
            return [f"ch{column}" for column in range(self.data.shape[1])]
        return [str(label) for label in self.labels]


@dataclass(frozen=True)
class Output:
    """One array that a job has made."""

    job: str
    data: Array
    names: list[str]
    # The input's column that each column stands for, or None if they stand for none.
    sources: list[int] | None
    # Each column's labels, if its samples are indices into them.
    classes: list[list[str]] | None = None
    # Whether its rows come after the input's last, and not beside its rows.
    follows: bool = False
    # Samples a second, or 0 if not known.
    rate: float = 0.0
    # The levels and columns of a frame that are times, and those that name series, counted as in Input.levels.
    # If there are series, the data is one column, and the names are theirs.
    time: Sequence[int] = ()
    series: Sequence[int] = ()
    # The cells of each of those times, for rows that follow.
    ahead: dict[int, list[str]] = field(default_factory=dict)
    # A long frame's row that each row belongs to, unless it has them all in order.
    origins: Array | None = None


def with_gaps(data: Array) -> Array:
    """Returns a plain array. If it had a mask, it becomes floats with NaN for each masked sample."""
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.promote_types(data.dtype, np.float32)), np.nan)
    return np.asarray(data)


def in_type_of(original: Array, result: Array) -> Array:
    """Returns a job's result in the type of its input, with every digit of the samples that the job left alone."""
    with np.errstate(over="ignore"):
        changed = result != original.astype(result.dtype)
    changed &= ~(np.isnan(result) & np.isnan(original))
    merged = original.copy()
    merged[changed] = nearest(result[changed], original.dtype)
    return merged


def nearest(values: Array, dtype: np.dtype[Any]) -> Array:
    """Rounds and clips floats to a type, as the command does when it writes one."""
    wide = values.astype(np.float64)
    if dtype.kind == "f":
        limit = np.finfo(dtype).max
        return np.where(np.isfinite(wide), np.clip(wide, -limit, limit), wide).astype(dtype)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    # The largest integer of 64 bits is no float64.
    top = np.floor(np.nextafter(float(high + 1), 0))
    rounded: Array = np.clip(np.rint(np.nan_to_num(wide)), float(low), top).astype(dtype)
    return rounded
