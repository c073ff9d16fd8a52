"""The kinds of data that a job takes and gives back, with one module for each library."""

import sys
from collections.abc import Mapping

import numpy as np

from .kind import Kind
from .numpy import Masked, NumPy

__all__ = ["Kind", "is_lazy", "kind_of"]


def kind_of(x: object, given: Mapping[str, object]) -> Kind:
    """Recognises x, and imports no library that the caller has not. given has a job's keywords."""
    if _is(x, "pandas", "DataFrame") or _is(x, "pandas", "Series"):
        from .pandas import Pandas

        return Pandas(x, reads_words="label" in given)
    if _is(x, "xarray", "DataArray"):
        from .xarray import Xarray

        return Xarray(x, given.get("time_column"))
    if _is(x, "mne.io.base", "BaseRaw"):
        from .mne import Raw

        return Raw(x)
    if is_lazy(x):
        from dask.array.utils import meta_from_array

        return Masked(x) if isinstance(meta_from_array(x), np.ma.MaskedArray) else NumPy(x)
    if hasattr(x, "__dask_graph__"):
        raise TypeError(f"`x` is a {type(x).__name__}; make an array of it first, of samples × channels")
    return NumPy.of(x)


def is_lazy(x: object) -> bool:
    """Whether x is a Dask array."""
    return _is(x, "dask.array", "Array")


def _is(x: object, module: str, name: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), name, ()))
