"""Spells Python's ways of choosing channels as the command's channel lists."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from numbers import Integral

import numpy as np

from ._samples import Input

# A label, a type such as "eog", a position, a slice, a mask, a channel list such as "0-6,EEG*", or a list of these.
Channels = Hashable | slice | Iterable[Hashable | slice]


def spell_channels(keyword: str, chosen: object, x: Input) -> str:
    """Returns the channel list that some Channels stand for."""
    finder = _Finder(keyword, x)
    if isinstance(chosen, np.ndarray):
        chosen = chosen.tolist()
    is_list = isinstance(chosen, Iterable) and not isinstance(chosen, str | bytes | range)
    items = list(chosen) if isinstance(chosen, Iterable) and is_list and not finder.has(chosen) else [chosen]
    if len(items) == finder.width and all(isinstance(item, bool | np.bool_) for item in items):
        spelled = [f"index:{column}" for column, is_chosen in enumerate(items) if is_chosen]
    else:
        spelled = [finder.spell(item) for item in items]
    if not spelled or "" in spelled:
        raise ValueError(f"`{keyword}` is empty; name some channels, or leave it out")
    return ",".join(spelled)


def spell_columns(keyword: str, chosen: object, x: Input) -> str:
    """Returns the list for some of a frame's columns and the levels of its index, which the library counts first."""
    if isinstance(chosen, str) and chosen == "none":
        return chosen
    levels, labels = x.levels, x.labels or range(x.data.shape[1])
    places: dict[Hashable, int] = {name: level for level, name in enumerate(levels) if name}
    if x.is_table:
        places |= {column: len(levels) + column for column in range(len(labels))}
        places |= {label: len(levels) + column for column, label in enumerate(labels)}
    if isinstance(chosen, str) and chosen not in places:
        chosen = chosen.split(",")  # as the library's errors spell a list
    # A tuple may be one column's label.
    items = [chosen] if not isinstance(chosen, list | tuple) or any(chosen == label for label in places) else chosen
    for item in items or [chosen]:
        if not isinstance(item, Hashable) or item not in places:
            raise ValueError(f"`{keyword}` has {item!r:.60}, which is no column of a frame and no level of an index")
    return ",".join(f"index:{places[item]}" for item in items)


class _Finder:
    def __init__(self, keyword: str, x: Input) -> None:
        self._keyword = keyword
        self.width: int = x.data.shape[1]
        self._refused = () if keyword == "label" else x.words
        self._types = x.types
        self._columns: dict[Hashable, list[int]] = defaultdict(list)
        for column, label in enumerate(x.labels or ()):
            self._columns[label].append(column)

    def has(self, item: object) -> bool:
        """Whether an item is the label of just one channel."""
        try:
            return len(self._columns.get(item, ())) == 1
        except TypeError:
            return False

    def spell(self, item: object) -> str:
        if isinstance(item, bool | np.bool_):
            raise TypeError(f"`{self._keyword}` has {item}; a mask needs True or False for all {self.width} channels")
        if self.has(item):
            return f"index:{self._position(self._columns[item][0])}"
        if isinstance(item, str) and item in self._types:
            if not self._types[item]:
                raise ValueError(f"`{self._keyword}` has the type {item!r}, and all such channels are marked as bad")
            return ",".join(f"index:{column}" for column in self._types[item])
        if isinstance(item, str):
            return item
        if isinstance(item, Integral):
            return f"index:{self._position(int(item))}"
        if isinstance(item, slice) and all(isinstance(end, Integral | None) for end in (item.start, item.stop)):
            return self._spell_range(range(self.width)[item])
        if isinstance(item, range):
            return self._spell_range(item)
        raise TypeError(f"`{self._keyword}` has {item!r:.60}, which is no channel's label, position or range")

    def _spell_range(self, span: range) -> str:
        if span and span.step == 1 and span.start >= 0:
            return f"index:{span.start}-{self._position(span[-1])}"
        return ",".join(f"index:{self._position(index)}" for index in span)

    def _position(self, index: int) -> int:
        if not -self.width <= index < self.width:
            raise ValueError(f"`{self._keyword}` has {index}, and the channels are 0 to {self.width - 1}")
        if index % self.width in self._refused:
            raise TypeError(f"`{self._keyword}` has column {index}, which holds no numbers")
        return index % self.width
