"""xarray's arrays, over NumPy or Dask. Time runs along the dimension named "time", or else the first."""

from typing import Any

import xarray as xr

from .._samples import Input, Output
from .index import following, rate_of
from .kind import Kind, as_table, labels_of


class Xarray(Kind):
    def __init__(self, x: Any) -> None:
        if x.ndim not in (1, 2):
            raise ValueError(f"`x` has the dimensions {x.dims}; it must have time and one more at most, so stack them")
        self._x = x
        self._time = "time" if "time" in x.dims else x.dims[0]
        self._channel = next((dim for dim in x.dims if dim != self._time), None)
        ordered = x.transpose(self._time, ...)
        data = as_table(ordered.data if x.chunks else ordered.to_numpy())
        labels = list(x.indexes[self._channel]) if self._channel in x.indexes else None
        if self._channel is None and x.name is not None:
            labels = [x.name]
        units = [str(x.attrs["units"])] * data.shape[1] if "units" in x.attrs else None
        self.input = Input(data, labels, units, rate_of(x.get_index(self._time)))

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
            if self._time in x.indexes:
                times = following(x.indexes[self._time], len(data))
                coords = coords.assign_coords({self._time: (self._time, times, x[self._time].attrs)})

        # Labels and other targets are not in the input's units.
        attrs = x.attrs if output.sources else {}
        if self._channel is None and output.sources:
            wrapped = xr.DataArray(data[:, 0], coords.coords, x.dims, attrs=attrs)
        else:
            wrapped = xr.DataArray(data, coords.coords, (self._time, channel), attrs=attrs).transpose(*x.dims, ...)
        wrapped.name = x.name
        return wrapped
