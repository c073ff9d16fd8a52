"""Finds whether a lazy result needs float64. Its type is set before any task runs."""

from typing import Any

import numpy as np

from .._call import Call
from .._keywords import IN_MEMORY
from .._samples import Input

# These begin the names of the layers that only hold samples, read them from Zarr or move them about.
_STORED = ("array-", "xarray-", "from-zarr-", "original-from-zarr-", "getitem-", "transpose-", "rechunk-")
# So many rows show a channel's level and its usual change.
_LEVEL_ROWS = 1000


def needs_float64(array: Any, columns: list[int]) -> bool:
    """Whether float32 may round the changes of any of some columns. It may if finding out would compute them."""
    if np.can_cast(array.dtype, np.float32):
        return False
    if not all(name.startswith(_STORED) for name in array.dask.layers):
        return True
    first = array[:_LEVEL_ROWS].compute()[:, columns]
    # The cheapest job shows which type any job would give.
    flags = {"algorithm": "linear", "lags": "1", "backend": "cpu", "output": IN_MEMORY}
    with Call("run", "predict", Input(first), flags) as call:
        call.finish()
        return bool(call.take().data.dtype == np.float64)
