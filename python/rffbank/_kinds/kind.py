"""What every kind of data must do."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._samples import Array, Input, Output

# A tail has this many rows, to show the step of their times.
TAIL_ROWS = 64


class Kind(ABC):
    """A caller's object, as a job's input and as the model for its outputs."""

    input: Input
    # Whether `annotate` does anything.
    holds_annotations = False

    @abstractmethod
    def wrap(self, output: Output) -> Any:
        """Returns an output as an object like the caller's."""

    def tail(self, before: Any) -> Any:
        """Returns as much of the end of the caller's object as a forecast needs to go on from it, or None.

        before is the tail of the rows before these, or None.
        """
        return None

    def annotate(self, wrapped: Any, stretches: Array, bad: list[str]) -> None:  # noqa: B027
        """Marks on an object from `wrap` an array's stretches of damage, and the bad channels that were not rebuilt."""


def as_table(data: Array) -> Array:
    """Returns an array as samples × channels of a type that the library reads. Only a long double is copied."""
    if data.dtype.kind not in "biuf":
        raise TypeError(f"`x` holds {data.dtype}; it must hold real numbers")
    if data.ndim not in (1, 2):
        raise ValueError(f"`x` has the shape {data.shape}; it must be samples × channels, or one channel's samples")
    if data.itemsize > 8:
        data = data.astype(np.float64)
    return data[:, None] if data.ndim == 1 else data


def labels_of(output: Output, dtype: np.dtype[Any]) -> Array:
    """Returns an output's samples, with classify's labels in place of their indices. Numbers get the given type."""
    if output.classes is None:
        return output.data
    labels = np.array(output.classes)
    try:
        numbers = labels.astype(np.float64)
        labels = numbers.astype(dtype) if np.array_equal(numbers.astype(dtype), numbers) else numbers
    except ValueError:
        pass  # They are words.
    return np.where(output.data > 0, labels[:, 1], labels[:, 0])
