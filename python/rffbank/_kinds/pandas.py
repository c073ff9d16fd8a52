"""Frames and series. The library reads one as a table, and says which columns were times or named series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._errors import warn
from .._samples import Array, Input, Key, Output, nearest
from .index import index_ahead, index_of, key_of, keys_of, read_times
from .kind import TAIL_ROWS, Kind, as_table, labels_of


class Pandas(Kind):
    def __init__(self, x: Any, reads_words: bool) -> None:
        self._x = x
        self._frame = frame = x.to_frame() if isinstance(x, pd.Series) else x
        dtypes = list(frame.dtypes)
        self._others = [column for column, dtype in enumerate(dtypes) if dtype.kind not in "biuf"]
        if len(self._others) == len(dtypes):
            raise TypeError("`x` has no column of real numbers; pandas.to_numeric converts text")

        self._is_uniform = len(set(dtypes)) == 1 and isinstance(dtypes[0], np.dtype)
        words: dict[int, list[str]] = {}
        data = as_table(frame.to_numpy()) if self._is_uniform else self._gather(words, reads_words)
        self.input = Input(
            data,
            labels=None if frame.columns.equals(pd.RangeIndex(len(dtypes))) else list(frame.columns),
            words=words,
            is_table=x.ndim == 2 or x.index.nlevels > 1,
            keys=keys_of(frame.index) + ([] if self._is_uniform or x.ndim == 1 else self._column_keys()),
        )
        self._levels = len(self.input.levels)

    def _column_keys(self) -> list[Key]:
        """Returns the columns that floats cannot stand for."""
        columns = enumerate(self._frame.items())
        return [
            key_of(pd.Index(cells), label, i) for i, (label, cells) in columns if i in self._others or _is_huge(cells)
        ]

    def _gather(self, words: dict[int, list[str]], reads_words: bool) -> Array:
        """Copies columns of several types into one array, and fills in the words of those that hold no numbers."""
        is_narrow = all(dtype == np.float32 or dtype.kind not in "biuf" for dtype in self._frame.dtypes)
        data = np.zeros(self._frame.shape, np.float32 if is_narrow and not reads_words else np.float64, order="F")
        for column, (_, series) in enumerate(self._frame.items()):
            if column not in self._others:
                data[:, column] = series.to_numpy(data.dtype, na_value=np.nan)
            elif reads_words:
                data[:, column], distinct = pd.factorize(series)
                words[column] = [str(word) for word in distinct]
            else:
                words[column] = []
                _warn_of_numbers(series)
        return data

    def tail(self, before: Any) -> Any:
        last = self._x.iloc[-TAIL_ROWS:].copy()
        if len(last) == TAIL_ROWS or type(before) is not type(last) or before.index.dtype != last.index.dtype:
            return last
        joined = pd.concat([before, last]).iloc[-TAIL_ROWS:]
        if isinstance(last.index, pd.RangeIndex):
            # Each block may number its rows afresh.
            joined.index = pd.RangeIndex(last.index[-1] + 1 - len(joined), last.index[-1] + 1)
        return joined[last.columns] if last.ndim == 2 and last.columns.is_unique else joined

    def wrap(self, output: Output) -> Any:
        frame = self._long(output) if output.series else self._wide(output)
        if isinstance(self._x, pd.Series) and frame.shape[1] == 1:
            frame = frame.iloc[:, 0].rename(self._x.name if output.sources else frame.columns[0])
        frame.attrs = dict(self._x.attrs)
        return frame

    def _wide(self, output: Output) -> pd.DataFrame:
        index = self._frame.index
        if output.follows:
            index = index_ahead(index, output.ahead, len(output.data))
        if output.sources is None:
            return self._new_columns(output, index if len(index) == len(output.data) else None)
        if self._is_uniform and not self._own(output.time):
            return pd.DataFrame(output.data, index, self._frame.columns[output.sources], copy=False)
        return self._mixed_columns(output, output.sources, index)

    def _own(self, places: Sequence[int]) -> list[int]:
        """Returns the frame's columns among some places, which count the levels of its index first."""
        return [place - self._levels for place in places if place >= self._levels]

    def _long(self, output: Output) -> pd.DataFrame:
        """Returns the rows of the series that were written, or those that follow them, with results for values."""
        [column] = output.sources or []
        frame = self._frame.copy(deep=False) if output.origins is None else self._frame.take(output.origins)
        values = output.data[:, 0]
        frame.isetitem(column, _cleaned(frame.iloc[:, column], values) if output.job == "clean" else values)
        if not output.follows:
            return frame
        for own in self._own(output.time):
            frame.isetitem(own, self._ahead(own, output).array)
        kept = sorted([*output.series, *output.time])
        levels = [(level, frame.index.get_level_values(level)) for level in kept if level < self._levels]
        cells = [read_times(output.ahead[level], old) if level in output.time else old for level, old in levels]
        frame.index = index_of(cells) if cells else pd.RangeIndex(len(frame))
        return frame.iloc[:, sorted([column, *self._own(kept)])]

    def _ahead(self, column: int, output: Output) -> pd.Index:
        return read_times(output.ahead[self._levels + column], pd.Index(self._frame.iloc[-1:, column]))

    def _new_columns(self, output: Output, index: pd.Index | None) -> pd.DataFrame:
        """Wraps labels, or targets that the input lacks. One that has a column's name takes its label and type."""
        columns = {name: column for column, name in enumerate(self.input.names)}
        frame = pd.DataFrame(index=index)
        for i, name in enumerate(output.names):
            one = Output(output.job, output.data[:, [i]], [name], None, output.classes and [output.classes[i]])
            values = pd.Series(labels_of(one, np.dtype(np.int64))[:, 0])
            if name not in columns:
                frame[name] = values.array
                continue
            original = self._frame.iloc[:, columns[name]]
            if one.classes and columns[name] in self._others:
                spelled = {str(word): word for word in original.dropna().unique()}
                values = pd.Series([spelled.get(word, word) for word in one.classes[0]]).take(one.data[:, 0] > 0)
                values = values.astype(original.dtype) if values.isin(spelled.values()).all() else values
            elif one.classes:
                values = values.astype(original.dtype)
            frame[original.name] = values.array
        return frame

    def _mixed_columns(self, output: Output, sources: list[int], index: pd.Index) -> pd.DataFrame:
        columns: dict[int, Any] = {}
        times = self._own(output.time)
        for column in times if output.follows else sorted({*self._others, *times}):
            columns[column] = (self._ahead(column, output) if output.follows else self._frame.iloc[:, column]).array
        for column, values in zip(sources, output.data.T, strict=True):
            columns[column] = _cleaned(self._frame.iloc[:, column], values) if output.job == "clean" else values
        order = sorted(columns) if sources == sorted(sources) else list(columns)
        frame = pd.DataFrame({column: pd.Series(columns[column], dtype=columns[column].dtype) for column in order})
        frame.index = index
        frame.columns = self._frame.columns[order]
        return frame


def _cleaned(original: pd.Series, values: Array) -> Any:
    """Returns a column in its own type, with only the samples that the job changed put in."""
    if isinstance(original.dtype, pd.SparseDtype) or original.dtype == values.dtype:
        return values
    changed = (values != original.to_numpy(values.dtype, na_value=np.nan)) & ~np.isnan(values)
    cleaned = original.array.copy()
    cleaned[changed] = nearest(values[changed], cleaned.dtype.numpy_dtype)
    return cleaned


def _is_huge(column: pd.Series) -> bool:
    """Whether a column has whole numbers that a float64 would round, as a series' id or a time in nanoseconds may."""
    is_whole = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
    return is_whole and len(column) > 0 and max(-int(column.min()), int(column.max())) > 2**53


def _warn_of_numbers(carried: pd.Series) -> None:
    """One stray word makes pandas read a whole column of numbers as text."""
    if carried.dtype.kind not in "OU" or isinstance(carried.dtype, pd.CategoricalDtype):
        return
    first = carried.head(100).dropna().map(str)
    if pd.to_numeric(first, errors="coerce").notna().sum() > len(first) / 2:
        warn(
            f"the column {carried.name!r} has numbers as text or objects, so it is not filtered; see pandas.to_numeric"
        )
