"""Hands pandas' times and names to the library, and takes back the times that follow. xarray has them too."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from .._samples import Key


def keys_of(index: pd.Index) -> list[Key]:
    """Returns a key for each level of an index. Row numbers need none."""
    if isinstance(index, pd.RangeIndex):
        return []
    if index.nlevels == 1:
        return [key_of(index, index.name)]
    # A level with no name gets the one that reset_index would give it.
    names = [f"level_{level}" if name is None else name for level, name in enumerate(index.names)]
    return [key_of(index.get_level_values(level), name) for level, name in enumerate(names)]


def key_of(cells: pd.Index, name: Hashable, column: int | None = None) -> Key:
    name = "" if name is None else str(name)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu":
        return Key(name, column, np.asarray(cells, f"<{cells.dtype.kind}8"))
    if cells.dtype.kind in "biuf":
        return Key(name, column, cells.to_numpy(np.float64, na_value=np.nan))
    if cells.dtype.kind == "m":
        return Key(name, column, pd.TimedeltaIndex(cells).to_numpy())
    if cells.dtype.kind == "M":
        dates = pd.DatetimeIndex(cells)
        if not _keeps_zone(dates):
            return Key(name, column, np.asarray(dates.tz_localize(None) if dates.tz else dates))
        return Key(name, column, dates.tz_convert(None).to_numpy(), zone=str(dates.tz))
    try:
        codes, distinct = cells.factorize()
    except TypeError:
        codes, distinct = cells.map(str).factorize()  # They are lists or the like.
    if (times := _as_times(distinct)) is not None:
        return key_of(times.take(codes, fill_value=pd.NaT), name, column)
    return Key(name, column, np.asarray(codes, np.int64), words=[str(word) for word in distinct])


def _keeps_zone(dates: pd.DatetimeIndex) -> bool:
    """Whether the clocks of a zone may change. In any other, the local times serve."""
    return dates.tz is not None and dates.tz.utcoffset(None) is None


def _as_times(cells: pd.Index) -> pd.Index | None:
    """Returns periods, date objects or categories of them as dates or durations, and anything else as None."""
    if isinstance(cells, pd.CategoricalIndex):
        cells = cells.astype(cells.categories.dtype)
    if isinstance(cells, pd.PeriodIndex):
        return cells.to_timestamp()
    kind = cells.inferred_type
    if kind in ("timedelta", "timedelta64"):
        return pd.TimedeltaIndex(cells)
    if kind in ("date", "datetime", "datetime64"):
        try:
            return pd.DatetimeIndex(cells)
        except (TypeError, ValueError):
            return pd.to_datetime(cells, utc=True)  # They differ in zone.
    return None


def read_times(texts: Sequence[str], like: pd.Index) -> pd.Index:
    """Returns the library's times in the type of those that they follow. Any that it could only count stay text."""
    cells = pd.Index(texts, name=like.name)
    try:
        return _convert(cells, like[-1:]).rename(like.name)
    except ValueError:
        return cells


def _convert(cells: pd.Index, like: pd.Index) -> pd.Index:
    if like.dtype.kind in "iu":
        return pd.Index([round(float(cell)) if not cell.isdecimal() else int(cell) for cell in cells], like.dtype)
    if like.dtype.kind == "f":
        return cells.astype(np.float64).astype(like.dtype)
    times = _as_times(like)
    if times is None:
        return cells
    if isinstance(times, pd.TimedeltaIndex):
        return pd.to_timedelta(np.rint(cells.astype(np.float64)).astype(np.int64), times.unit).as_unit(times.unit)
    dates = pd.to_datetime(cells, format="ISO8601").as_unit(times.unit)
    if isinstance(like, pd.PeriodIndex):
        return dates.to_period(like.freq)
    if like.inferred_type == "date":
        return pd.Index(dates.date)
    return dates.tz_convert(times.tz) if _keeps_zone(times) else dates.tz_localize(times.tz)


def index_ahead(index: pd.Index, times: dict[int, list[str]], rows: int) -> pd.Index:
    """Returns the index of so many rows after the last. times has the cells of each of its levels."""
    if isinstance(index, pd.RangeIndex):
        first = index[-1] + index.step
        return pd.RangeIndex(first, first + rows * index.step, index.step, name=index.name)
    return index_of([read_times(times[level], index.get_level_values(level)) for level in range(index.nlevels)])


def index_of(levels: Sequence[pd.Index]) -> pd.Index:
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
