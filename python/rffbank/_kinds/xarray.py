"""xarray's arrays, over NumPy or Dask."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._call import inspect
from .._samples import Input, Output
from .index import index_ahead, key_of
from .kind import TAIL_ROWS, Kind, as_table, labels_of

# Too few rows for a column to pass for a counter by its values alone, as the numbers of channels would.
_NAMING_ROWS = 10


class Xarray(Kind):
    def __init__(self, x: Any, named: object) -> None:
        if x.ndim not in (1, 2):
            raise ValueError(f"`x` has the dimensions {x.dims}; it must have time and one more at most, so stack them")
        self._clock = _find_clock(x, named)
        self._x = x
        if named == self._clock and named not in x.coords:
            x = x.assign_coords({named: x[named]})  # The library will look for it among the keys.
        self._time = x[self._clock].dims[0]
        self._channel = next((dim for dim in x.dims if dim != self._time), None)
        ordered = x.transpose(self._time, ...)
        data = as_table(ordered.data if x.chunks else ordered.to_numpy())
        labels = list(x.indexes[self._channel]) if self._channel in x.indexes else None
        if self._channel is None and x.name is not None:
            labels = [x.name]
        units = [str(x.attrs["units"])] * data.shape[1] if "units" in x.attrs else None
        self._times = (
            pd.Index(x[self._clock].variable.to_index(), name=self._clock) if self._clock in x.coords else None
        )
        keys = [] if self._times is None or self._times.nlevels > 1 else [key_of(self._times, self._clock)]
        self.input = Input(data, labels, units, keys=keys)

    def tail(self, before: Any) -> xr.DataArray:
        joined = self._x
        if len(self.input.data) < TAIL_ROWS and isinstance(before, xr.DataArray) and before.dims == joined.dims:
            joined = xr.concat([before, joined], self._time, coords="minimal", compat="override", join="right")
        return joined.isel({self._time: slice(-TAIL_ROWS, None)}).copy()

    def wrap(self, output: Output) -> xr.DataArray:
        x = self._x
        data = labels_of(output, x.dtype)
        channel = self._channel or "channel"
        coords = x.coords.to_dataset()
        if output.sources is None:
            coords = coords.drop_dims(channel, errors="ignore").assign_coords({channel: output.names})
        else:
            coords = coords.isel({channel: output.sources}, missing_dims="ignore")
        if output.follows:
            coords = coords.drop_dims(self._time, errors="ignore")
            if self._times is not None and self.input.keys:
                times = index_ahead(self._times, output.ahead, len(data))
                coords = coords.assign_coords({self._clock: (self._time, times, x[self._clock].attrs)})

        # Labels and other targets are not in the input's units.
        attrs = x.attrs if output.sources else {}
        if self._channel is None and output.sources:
            wrapped = xr.DataArray(data[:, 0], coords.coords, x.dims, attrs=attrs)
        else:
            wrapped = xr.DataArray(data, coords.coords, (self._time, channel), attrs=attrs).transpose(*x.dims, ...)
        wrapped.name = x.name
        return wrapped


def _find_clock(x: Any, named: object) -> Hashable:
    """Returns the dimension that is the time, or the coordinate that tells it along one."""
    along_one = {*x.dims, *(name for name, coordinate in x.coords.items() if coordinate.ndim == 1)}
    if named is not None and named != "none":
        if not isinstance(named, Hashable) or named not in along_one:
            raise ValueError(f"`time_column` is {named!r:.60}; it must be one of the dimensions {x.dims}")
        return named
    if "time" in x.dims:
        return "time"
    # A dimension's own times come before those of a coordinate, which may only date its channels.
    for names, is_time in ((x.dims, _holds_times), (x.dims, _is_time_column), (x.coords, _holds_times)):
        clocks: list[Hashable] = [name for name in names if name in along_one and is_time(x[name])]
        if len({x[name].dims for name in clocks}) > 1:
            raise ValueError(f"each of {clocks} may be the time; name one with `time_column`")
        if clocks:
            return clocks[0]
    return "time" if "time" in along_one else x.dims[0]


def _holds_times(coordinate: Any) -> bool:
    index = coordinate.variable.to_index()
    return isinstance(index, xr.CFTimeIndex) or (
        index.nlevels == 1 and key_of(index[:1], None).cells.dtype.kind in "mM"
    )


def _is_time_column(coordinate: Any) -> bool:
    """Whether the library would take a coordinate for a table's time. A few rows leave that to its name or dates."""
    index = coordinate.variable.to_index()[:_NAMING_ROWS]
    if index.nlevels > 1 or len(index) == 0:
        return False
    table = Input(np.zeros((len(index), 2)), [coordinate.name, "y"], is_table=True, keys=[key_of(index, None, 0)])
    with suppress(ValueError):
        return bool(inspect(table, {}).get("time_columns"))
    return False
