"""What must be known of a lazy result before any task runs. The cheapest job on a few rows shows it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._call import Call
from .._keywords import IN_MEMORY, Spec
from .._samples import Input, Output

# These begin the names of the layers that only hold samples, read them from Zarr or move them about.
_STORED = ("array-", "xarray-", "from-zarr-", "original-from-zarr-", "getitem-", "transpose-", "rechunk-")
# So many rows show a channel's level and its usual change, and the step of their times.
_ROWS = 1000


def needs_float64(array: Any, columns: list[int]) -> bool:
    """Whether float32 may round the changes of any of some columns. It may if finding out would compute them."""
    if np.can_cast(array.dtype, np.float32):
        return False
    if not all(name.startswith(_STORED) for name in array.dask.layers):
        return True
    return bool(_predict(Input(array[:_ROWS].compute()[:, columns]), {}).data.dtype == np.float64)


def rate_of(x: Input) -> float:
    """Returns the samples a second that an input states or its times show, which a short chunk would not."""
    return _predict(_times_of(x, slice(_ROWS)), {"ignore_times": True}).rate if x.keys else x.rate


def times_ahead(x: Input, flags: Mapping[str, Any]) -> dict[int, list[str]]:
    """Returns the times of the rows that a job's Spec forecasts, as Output.ahead has them."""
    reading = {keyword: flags[keyword] for keyword in ("ahead", "ignore_times", "date_order") if keyword in flags}
    return _predict(_times_of(x, slice(-_ROWS, None)), reading).ahead if x.keys and "ahead" in flags else {}


def _times_of(x: Input, rows: slice) -> Input:
    part = x.part(rows)
    return Input(np.zeros((part.data.shape[0], 1), np.float32), keys=part.keys)


def _predict(x: Input, flags: Spec) -> Output:
    cheapest = {"algorithm": "linear", "lags": "1", "backend": "cpu", "output": IN_MEMORY}
    with Call("run", "predict", x, cheapest | flags) as call:
        call.finish()
        return call.take()
