"""A bank for live use."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_int64
from dataclasses import replace
from numbers import Integral
from types import TracebackType
from typing import Any

import numpy as np

from ._blocks import BankChannels, Block, take_columns
from ._call import Call
from ._functions import BankKeywords
from ._jobs import EXTRAS, in_memory, take_result, usual_extras
from ._keywords import IN_MEMORY, Spec, check_job, full_path, make_spec
from ._kinds.kind import TAIL_ROWS, Kind
from ._library import library
from ._result import Data, Result
from ._samples import Array, Input, Output, in_type_of

# The keywords that are about each block's columns, and not the bank's channels.
_COLUMN_KEYWORDS = ("time_column", "series_column", "value_column")

# The fewest rows that show a channel's size and its usual change.
_TELLING_ROWS = 32
# The level, in a channel's changes, beyond which float32 keeps few bits of each.
_FAR_STEPS = 1 << 18


class Bank(BankKeywords):
    """Filters that keep their state from one block of samples to the next.

        bank = rffbank.Bank(channels=64, job="clean")
        for block in source:
            show(bank.step(block))

    The output does not depend on how the samples are cut into blocks. A bank pickles, with all that it has learned.
    Banks in different threads run side by side, and threads that share one take turns.

    Attributes:
        names: The names of the output's channels.
        samples: The rows stepped so far, those before a checkpoint included.
        latency: How many rows late the output is. It is 0 unless `lags` make a long path for cancel.
        backend: "cpu", "gpu" or "reference".
        detail: The instruction set and threads, or the devices.
        reason: Why the backend is not the GPU.
    """

    def _start(
        self, channels: int | Iterable[str], job: str, flags: dict[str, object], checkpoint: bytes | None = None
    ) -> None:
        check_job(job)
        if flags.pop("calibrate", None) not in (None, 0):
            raise TypeError("a Bank does not wait for `calibrate` rows; give them to its method calibrate")
        for keyword in EXTRAS:
            if not isinstance(flags.get(keyword, False), bool):
                raise TypeError(f"a Bank writes no file, so `{keyword}` must be True or False; see its method run")
        self._job = job
        self._channels = BankChannels(channels)
        # A list of channels may be an iterator, and is needed again.
        self._flags = {key: list(value) if isinstance(value, Iterator) else value for key, value in flags.items()}
        self._lock = threading.Lock()
        # The last rows, which a forecast follows.
        self._tail: Any = None
        # The last row that had more digits than float32.
        self._last_wide: Array | None = None
        # The short blocks since then. Joining them can wait until a forecast needs it.
        self._recent: deque[Kind] = deque(maxlen=TAIL_ROWS)

        x = Input(np.zeros((1, len(self._channels.names)), np.float32), self._channels.names)
        later = (*EXTRAS, *_COLUMN_KEYWORDS)
        spec = make_spec(job, {key: value for key, value in self._flags.items() if key not in later}, x)
        self._settings = {key: value for key, value in spec.items() if key not in ("state", "settings")}
        self._opening = spec if checkpoint is None else self._settings | {"state": checkpoint}
        self._open(x, calibrate=0)

    def _open(self, x: Input, calibrate: int) -> None:
        """Makes the bank anew, calibrated on so many rows of an input."""
        call = Call("open", self._job, x, self._opening | {"calibrate": calibrate, "output": IN_MEMORY})
        reply = call.finish()
        self._call = call
        self._layout = reply["layout"]
        opened = reply["bank"]
        self.names: list[str] = opened["names"]
        self.samples: int = opened["samples"]
        self.latency: int = opened["latency"]
        self.backend: str = opened["backend"]
        self.detail: str = opened["detail"]
        self.reason: str = opened.get("reason", "")
        self._is_unit_in_doubt = bool(self._flags.get("freeze"))
        self._has_offsets: bool = opened["has_offsets"]
        self._extras = usual_extras(self._job, has_band=opened["coverage"] > 0 and bool(self._layout["targets"]))
        self._extras |= {keyword: self._flags[keyword] for keyword in EXTRAS if keyword in self._flags}
        call.tell()

    def calibrate(self, window: object) -> None:
        """Takes each channel's units from some rows, such as the first 1000, and learns nothing.

        It must come before the first step. The bank then gives the bits of the job's function on a live input.
        Without it, the bank finds its units as it goes, as the function does with `calibrate=0`.
        """
        with self._turn():
            block = self._channels.find(window, "window", self._flags)
            if self.samples > 0:
                raise ValueError("the bank has already stepped, and its models depend on its units; make a new Bank")
            data = take_columns(block.input.data, block.columns)
            if len(data) == 0:
                raise ValueError("`window` has no rows")
            index = [key for key in block.input.keys if key.column is None]
            self._open(Input(data, self._channels.names, keys=index), calibrate=len(data))

    def step(self, block: Data) -> Data:
        """Filters the next rows, and returns a row of output for each, in the same kind.

        A block is rows × channels, or one row alone. A frame's columns are found by their names, and its rows are
        placed by their times. A float32 C-ordered array is read where it lies.
        After Ctrl-C, `samples` says how far the bank got.
        """
        with self._turn():
            found = self._take(block)
            x = found.input
            if len(x.data) > 0 and (x.keys or x.is_table or self._has_offsets or self._needs_checks(x.data)):
                with self._run_on(found, {}) as call:
                    call.tell()
                    output = call.take()
            else:
                output = self._step(x.data, found.columns)
        result: Data = _as_given(found, found.kind.wrap(output))
        return result

    def run(self, block: Data) -> Result[Data]:
        """Is `step`, with all else that there is to say of the block: its scores, and its band or its damage.

        The bank's `coverage` adds a band, and its `deviations=True` and `z_scores=True` add those.
        """
        with self._turn():
            found = self._take(block)
            with self._run_on(found, self._extras) as call:
                result = take_result(call, found.kind)
        planes = ("output", "lower", "upper", "deviations", "z_scores")
        return replace(result, **{name: _as_given(found, getattr(result, name)) for name in planes})

    def forecast(self, rows: int) -> Result[Any]:
        """Returns so many rows that follow the last, with their band if the bank has a `coverage`. It changes nothing.

        They are of the kind of the last block, and go on from its times.
        """
        if self._job != "predict":
            raise ValueError(f"only a bank that predicts can forecast, and this one's job is {self._job}")
        if not isinstance(rows, Integral) or rows < 1:
            raise ValueError(f"`rows` is {rows!r:.60}; it must be a whole number from 1 up")
        with self._turn():
            last = np.zeros((1, len(self._channels.names))) if self._join_tail() is None else self._tail
            found = self._channels.find(last, "block", self._flags)
            band = {keyword: self._extras[keyword] for keyword in ("lower", "upper")}
            with self._run_on(found, band | {"ahead": rows}) as call:
                return take_result(call, found.kind)

    def _take(self, block: object) -> Block:
        """Finds the bank's channels in a block, and keeps its last rows for a forecast to follow."""
        found = self._channels.find(block, "block", self._flags)
        if self._job == "predict" and len(found.input.data) > 0:
            self._recent.append(found.kind)
            if len(found.input.data) >= TAIL_ROWS:
                self._join_tail()
        return found

    def _join_tail(self) -> Any:
        if len(self._recent) == TAIL_ROWS:
            self._tail = None
        while self._recent:
            self._tail = self._recent.popleft().tail(self._tail)
        return self._tail

    @contextmanager
    def _run_on(self, block: Block, wanted: dict[str, object]) -> Iterator[Call]:
        """Passes a block through the bank, and gives the call that has its outputs."""
        given = in_memory(wanted) | {"series_column": "none", "time_column": self._flags.get("time_column")}
        channels = ",".join(f"index:{block.columns[channel]}" for channel in self._layout["channels"])
        spec: Spec = self._settings | make_spec(self._job, given, block.kind.input)
        spec |= {"channels": channels, "output": IN_MEMORY}
        # With names, a short block of many channels is not suspected of lying on its side.
        x = replace(block.input, labels=block.input.names)
        with Call("continue", self._job, x, spec, bank=self._call) as call:
            try:
                reply = call.finish()
            except BaseException:
                call.release()
                self.samples = self._call.ask()["bank"]["samples"]
                raise
            self.samples, self._has_offsets = reply.get("samples", 0), reply.get("has_offsets", False)
            self._is_unit_in_doubt &= len(x.data) < _TELLING_ROWS
            yield call

    def _needs_checks(self, data: Array) -> bool:
        """Whether the library should see a block's own numbers, since it may refuse their unit or their level."""
        if self._is_unit_in_doubt and len(data) >= _TELLING_ROWS:
            return True
        if np.can_cast(data.dtype, np.float32):
            return False
        before, last = data[-2] if len(data) > 1 else self._last_wide, data[-1].astype(np.float64)
        self._last_wide = last
        if before is None or before.shape != last.shape:
            return False
        with np.errstate(invalid="ignore", over="ignore"):
            return bool(np.any((last != before) & (abs(last) > _FAR_STEPS * abs(last - before))))

    def _step(self, data: Array, columns: list[int]) -> Output:
        """Steps rows that have no times and fit float32, with no more work than they need."""
        read, targets = ([columns[channel] for channel in self._layout[role]] for role in ("channels", "targets"))
        with np.errstate(over="ignore"):
            rows = np.require(take_columns(data, read), np.float32, ["C", "A"])
        out = np.empty((len(rows), len(self.names)), np.float32)
        first = self.samples
        while (at := self.samples - first) < len(rows):
            done = c_int64()
            try:
                self._call.step(rows[at:], out[at:], done)
            finally:
                self.samples += done.value
        if self._layout["exact"] and data.dtype != out.dtype:
            out = in_type_of(take_columns(data, targets), out)
        return Output(self._job, out, self.names, targets or None)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        library()  # A forked child must get its error before it waits for a lock that nobody will release.
        with self._lock:
            if not self._call.release.alive:
                raise ValueError("the bank is closed")
            yield

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all, for `state` or the command's --state."""
        with self._turn():
            self._call.save(full_path("path", path))

    def close(self) -> None:
        """Frees the bank's threads and memory now, and not when it is collected."""
        self._call.release()

    def __enter__(self) -> "Bank":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Bank: {self._job}, {len(self._channels.names)} channels, {self.samples} rows, {self.backend}>"

    def __getstate__(self) -> dict[str, Any]:
        with self._turn():
            checkpoint, tail = self._call.checkpoint(), self._join_tail()
        channels = self._channels
        state: dict[str, Any] = {"job": self._job, "flags": self._flags, "checkpoint": checkpoint}
        state |= {"labels": channels.labels, "tail": tail}
        return state | {"channels": channels.names if channels.is_named else len(channels.names)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(state["channels"], state["job"], state["flags"], state["checkpoint"])
        self._channels.labels = state.get("labels", self._channels.labels)
        self._tail = state.get("tail")


def _as_given(block: Block, rows: Any) -> Any:
    """Returns the result of one row alone as one row alone."""
    return getattr(rows, "iloc", rows)[0] if block.is_one_row and rows is not None else rows
