"""What goes into a job and what comes out, as plain arrays of samples × channels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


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
    # The distinct words of each column that holds no numbers. Its samples are indices into them.
    words: dict[int, list[str]] = field(default_factory=dict)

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
