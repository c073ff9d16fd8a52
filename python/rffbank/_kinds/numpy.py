"""NumPy's arrays, whatever converts to one, and Dask's arrays."""

import os
from typing import Any

import numpy as np

from .._samples import Array, Input, Output, in_type_of, with_gaps
from .kind import Kind, as_table, labels_of


class NumPy(Kind):
    def __init__(self, x: Any) -> None:
        self._x = x
        self.input = Input(as_table(x))

    @staticmethod
    def of(x: object) -> "NumPy":
        if isinstance(x, str | bytes | os.PathLike):
            raise TypeError("`x` is a path or text; it must be the samples themselves, so load the file first")
        if isinstance(x, np.ma.MaskedArray):
            return Masked(x)
        try:
            array = np.asarray(x)
        except (TypeError, ValueError) as error:
            raise TypeError(f"`x` is a {type(x).__name__} that is no array: {error}") from None
        if array.dtype == object and array is not x:
            kinds = "real numbers in an array, a frame or an MNE Raw"
            raise TypeError(f"`x` is a {type(x).__name__} of objects; it must be {kinds}")
        return NumPy(array)

    def tail(self, before: Any) -> Array:
        return np.array(self._x[-1:])

    def wrap(self, output: Output) -> Array:
        data = labels_of(output, self._x.dtype)
        if output.job == "clean" and self._x.itemsize > 8 and isinstance(data, np.ndarray):
            data = in_type_of(self._x.reshape(len(data), -1)[:, output.sources], data)
        return data[:, 0] if self._x.ndim == 1 and data.shape[1] == 1 else data


class Masked(NumPy):
    """A masked sample is a missing one."""

    def __init__(self, x: Any) -> None:
        as_table(x)
        if isinstance(x, np.ndarray):
            super().__init__(with_gaps(x))
        else:
            super().__init__(x.map_blocks(with_gaps, meta=with_gaps(np.ma.empty(0, x.dtype))))

    def wrap(self, output: Output) -> Array:
        data: Any = super().wrap(output)
        return (
            _masked(data) if isinstance(data, np.ndarray) else data.map_blocks(_masked, meta=np.ma.empty(0, data.dtype))
        )


def _masked(data: Array) -> Array:
    return np.ma.MaskedArray(data, mask=data != data)
