"""Finds a bank's channels in the blocks that it is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real

import numpy as np

from ._call import inspect
from ._kinds import Kind, is_lazy, kind_of
from ._samples import Array, Input

_MAX_CHANNELS = 1 << 21


@dataclass(frozen=True)
class Block:
    """Some rows, and where a bank's channels are in them."""

    kind: Kind
    # The column of each of the bank's channels.
    columns: list[int]
    # The kind's input, in which those columns have the bank's names.
    input: Input
    # Whether the caller gave one row alone, with no dimension for rows.
    is_one_row: bool


class BankChannels:
    """A bank's channels.

    Attributes:
        names: What the bank and its checkpoint call them.
        labels: What a frame must call them. If the caller gave only a count, they are None until the first frame.
    """

    def __init__(self, channels: object) -> None:
        self.is_named = not isinstance(channels, Integral) or isinstance(channels, bool)
        self.names = _names_of(channels)
        self.labels = self.names if self.is_named else None

    def find(self, block: object, keyword: str, flags: Mapping[str, object]) -> Block:
        """Recognises a block. keyword is what messages call it."""
        is_one_row = self._is_one_row(block)
        if is_one_row:
            block = block.to_frame().T.infer_objects() if hasattr(block, "to_frame") else np.asanyarray(block)[None]
        kind = kind_of(block, flags)
        x = kind.input
        if is_lazy(x.data):
            raise TypeError(f"`{keyword}` is lazy; compute it, or give it to the job's function")
        columns = self._columns(x, keyword, flags)
        if x.words and (texts := x.words.keys() & columns):
            raise TypeError(f"`{keyword}` has a column that holds no numbers: {x.names[min(texts)]}")
        if len(columns) == x.data.shape[1] and x.is_table:
            # No column is left to be the time.
            x = replace(x, is_table=False, keys=[key for key in x.keys if key.column is None])
        if self.is_named or x.labels is not None:
            names = dict(zip(columns, self.names, strict=True))
            x = replace(x, labels=[names.get(column, name) for column, name in enumerate(x.names)])
        return Block(kind, columns, x, is_one_row)

    def _is_one_row(self, block: object) -> bool:
        width = len(self.names)
        if width == 1:
            # With one channel, an array of one dimension is that channel's samples.
            return isinstance(block, Real)
        if isinstance(block, list | tuple):
            return len(block) == width and isinstance(block[0], Real)
        return getattr(block, "shape", None) == (width,)

    def _columns(self, x: Input, keyword: str, flags: Mapping[str, object]) -> list[int]:
        width = len(self.names)
        if x.labels is not None and self.labels is not None and x.names != self.labels:
            return _match(self.labels, x.names, keyword)
        columns = list(range(x.data.shape[1]))
        if len(columns) > width and x.is_table:
            found = inspect(x, flags)
            if found.get("long"):
                raise ValueError(f"`{keyword}` is a long frame; pivot it, so that each series is a column")
            columns = [channel["index"] for channel in found["channels"]]
        if len(columns) != width:
            raise ValueError(f"`{keyword}` has the shape {x.data.shape}; it must be rows × {width} channels")
        if x.labels is not None and self.labels is None:
            names = x.names
            self.labels = [names[column] for column in columns]
        return columns


def _names_of(channels: object) -> list[str]:
    if isinstance(channels, Integral) and not isinstance(channels, bool):
        if not 1 <= int(channels) <= _MAX_CHANNELS:
            raise ValueError(f"`channels` is {channels}; it must be from 1 to {_MAX_CHANNELS}")
        return Input(np.empty((0, int(channels)))).names
    if not isinstance(channels, Iterable) or isinstance(channels, str | bytes):
        raise TypeError(f"`channels` is {channels!r:.60}; it must be a number of channels, or a list of their names")
    names = [str(name) for name in channels]
    if not names:
        raise ValueError("`channels` is empty; it must name at least one")
    return names


def _match(wanted: list[str], found: list[str], keyword: str) -> list[int]:
    """Returns where each wanted name is found."""
    places = {name: column for column, name in enumerate(found)}
    if missing := [name for name in wanted if name not in places]:
        raise ValueError(f"`{keyword}` lacks the bank's channel {missing[0]!r}; an array's are taken by their order")
    if len(places) < len(found) or len(set(wanted)) < len(wanted):
        raise ValueError(f"`{keyword}` or the bank has a name twice, so they must have theirs in the same order")
    return [places[name] for name in wanted]


def take_columns(data: Array, columns: list[int]) -> Array:
    """Returns some columns, with no copy if they are all of them in order."""
    return data if columns == list(range(data.shape[1])) else data[:, columns]
