"""The times of a pandas index, which xarray also has."""

import numpy as np
import pandas as pd

from .._errors import warn


def holds_times(index: pd.Index) -> bool:
    return isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)


def rate_of(index: pd.Index) -> float:
    """Returns samples a second if the index holds evenly spaced times, and otherwise 0."""
    if not holds_times(index) or len(index) < 2:
        return 0.0
    steps = np.asarray((index[1:] - index[:-1]) / pd.Timedelta(seconds=1))
    if (steps <= 0).any():
        warn(
            "the times repeat or are out of order, and rows are taken as they come; "
            "sort them oldest first, and pivot a long table so that each series is a column"
        )
        return 0.0
    step = steps.mean()
    is_even = np.abs(steps - step).max() < 0.01 * step
    # Rounding gives every piece of one recording the same rate, which a checkpoint needs.
    return float(f"{1 / step:.6g}") if is_even else 0.0


def following(index: pd.Index, rows: int) -> pd.Index:
    """Returns the index of so many rows after the last."""
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1] + 1, periods=rows, name=index.name)
    if isinstance(index, pd.DatetimeIndex) and (frequency := index.freq or index.inferred_freq):
        return pd.date_range(index[-1], periods=rows + 1, freq=frequency, name=index.name, unit=index.unit)[1:]
    if len(index) > 1 and (holds_times(index) or index.dtype.kind in "iuf"):
        steps = (index[1:] - index[:-1]).sort_values()
        median = steps[len(steps) // 2]
        return pd.Index([index[-1] + median * (row + 1) for row in range(rows)], dtype=index.dtype, name=index.name)
    return pd.RangeIndex(len(index), len(index) + rows)
