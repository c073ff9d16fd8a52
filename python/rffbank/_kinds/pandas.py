"""Frames and series. Each column of real numbers is a channel, and the others are carried along."""

from typing import Any

import numpy as np
import pandas as pd

from .._errors import warn
from .._samples import Array, Input, Output, nearest
from .index import following, holds_times, rate_of
from .kind import Kind, as_table, labels_of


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
        times = [frame.index, *(pd.Index(frame.iloc[:, column]) for column in self._others)]
        self.input = Input(
            data,
            labels=None if frame.columns.equals(pd.RangeIndex(len(dtypes))) else list(frame.columns),
            rate=rate_of(next(filter(holds_times, times), frame.index)),
            words=words,
        )

    def _gather(self, words: dict[int, list[str]], reads_words: bool) -> Array:
        """Copies columns of several types into one array, and fills in the words of those that hold no numbers."""
        data = np.full(self._frame.shape, np.nan, order="F")
        for column, (_, series) in enumerate(self._frame.items()):
            if column not in self._others:
                data[:, column] = series.to_numpy(np.float64, na_value=np.nan)
            elif reads_words:
                data[:, column], distinct = pd.factorize(series)
                words[column] = [str(word) for word in distinct]
            else:
                words[column] = []
                _warn_of_numbers(series)
        return data

    def wrap(self, output: Output) -> Any:
        index = following(self._frame.index, len(output.data)) if output.follows else self._frame.index
        if output.sources is None:
            frame = self._new_columns(output, index)
        elif self._is_uniform:
            frame = pd.DataFrame(output.data, index, self._frame.columns[output.sources], copy=False)
        else:
            frame = self._mixed_columns(output, output.sources, index)
        if isinstance(self._x, pd.Series) and frame.shape[1] == 1:
            frame = frame.iloc[:, 0].rename(self._x.name if output.sources else frame.columns[0])
        frame.attrs = dict(self._x.attrs)
        return frame

    def _new_columns(self, output: Output, index: pd.Index) -> pd.DataFrame:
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
        for column in self._others:
            original = self._frame.iloc[:, column]
            if not output.follows:
                columns[column] = original.array
            elif holds_times(pd.Index(original)):
                columns[column] = following(pd.Index(original), len(index)).array
        for column, values in zip(sources, output.data.T, strict=True):
            columns[column] = self._cleaned(column, values) if output.job == "clean" else values
        order = sorted(columns) if sources == sorted(sources) else list(columns)
        frame = pd.DataFrame({column: pd.Series(columns[column], dtype=columns[column].dtype) for column in order})
        frame.index = index
        frame.columns = self._frame.columns[order]
        return frame

    def _cleaned(self, column: int, values: Array) -> Any:
        """Returns a column in its own type, with only the samples that the job changed put in."""
        cleaned = self._frame.iloc[:, column].array
        if isinstance(cleaned.dtype, pd.SparseDtype):
            return values
        changed = (values != self.input.data[:, column]) & ~np.isnan(values)
        cleaned = cleaned.copy()
        cleaned[changed] = nearest(values[changed], cleaned.dtype.numpy_dtype)
        return cleaned


def _warn_of_numbers(carried: pd.Series) -> None:
    """One stray word makes pandas read a whole column of numbers as text."""
    if carried.dtype.kind not in "OU" or isinstance(carried.dtype, pd.CategoricalDtype):
        return
    first = carried.head(100).dropna().astype(str)
    if pd.to_numeric(first, errors="coerce").notna().sum() > len(first) / 2:
        warn(
            f"the column {carried.name!r} has numbers as text or objects, so it is not filtered; see pandas.to_numeric"
        )
