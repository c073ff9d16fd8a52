"""A bank for live use."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_int64
from numbers import Integral, Real
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType
from typing import Any

import numpy as np

from ._call import Call
from ._functions import BankKeywords
from ._keywords import check_job, full_path, make_spec
from ._kinds import Kind, is_lazy, kind_of
from ._library import library
from ._result import Data
from ._samples import Array, Input, Output, in_type_of
from ._tune import with_settings_file

_MAX_CHANNELS = 1 << 21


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
        backend: "cpu", "gpu" or "reference".
        detail: The instruction set and threads, or the devices.
        reason: Why the backend is not the GPU.
    """

    def _start(self, channels: int | Iterable[str], job: str, flags: dict[str, object]) -> None:
        check_job(job)
        if flags.pop("calibrate", None) not in (None, 0):
            raise TypeError("a Bank does not wait for `calibrate` rows; give them to its method calibrate")
        self._job = job
        self._channels, self._is_named = _name_channels(channels)
        # A list of channels may be an iterator, and is needed again.
        self._flags = {key: list(value) if isinstance(value, Iterator) else value for key, value in flags.items()}
        self._lock = threading.Lock()
        self._open(self._flags)

    def _open(self, flags: dict[str, object], window: Array | None = None) -> None:
        """Makes the bank anew, calibrated on a window if there is one."""
        rows = np.zeros((1, len(self._channels)), np.float32) if window is None else window
        x = Input(rows, self._channels)
        with TemporaryDirectory(prefix="rffbank-") as folder:
            given = {**with_settings_file(flags, Path(folder)), "calibrate": 0 if window is None else len(window)}
            call = Call("open", self._job, x, make_spec(self._job, given, x))
            reply = call.finish()
        self._call = call
        self._layout = reply["layout"]
        opened = reply["bank"]
        self.names: list[str] = opened["names"]
        self.samples: int = opened["samples"]
        self.backend: str = opened["backend"]
        self.detail: str = opened["detail"]
        self.reason: str = opened.get("reason", "")
        call.tell()

    def calibrate(self, window: object) -> None:
        """Takes each channel's units from some rows, such as the first 1000, and learns nothing.

        It must come before the first step. The bank then gives the bits of the job's function. Without it, the bank
        finds its units as it goes, as the function does with `calibrate=0`.
        """
        kind, _ = self._take(window, "window")
        with self._turn():
            if self.samples > 0:
                raise ValueError("the bank has already stepped, and its models depend on its units; make a new Bank")
            if len(kind.input.data) == 0:
                raise ValueError("`window` has no rows")
            self._open(self._flags, kind.input.data)

    def step(self, block: Data) -> Data:
        """Filters the next rows, and returns a row of output for each, in the same kind.

        A block is rows × channels, or one row alone. A float32 C-ordered array is read where it lies.
        After Ctrl-C, `samples` says how far the bank got.
        """
        kind, is_one_row = self._take(block, "block")
        data = kind.input.data
        layout = self._layout
        with np.errstate(over="ignore"):
            rows = np.require(_columns(data, layout["channels"]), np.float32, ["C", "A"])
        out = np.empty((len(rows), len(self.names)), np.float32)
        with self._turn():
            self._step(rows, out)
        if layout["exact"] and data.dtype != out.dtype:
            out = in_type_of(_columns(data, layout["targets"]), out)
        wrapped = kind.wrap(Output(self._job, out, self.names, layout["targets"] or None))
        result: Data = getattr(wrapped, "iloc", wrapped)[0] if is_one_row else wrapped
        return result

    def _step(self, rows: Array, out: Array) -> None:
        first = self.samples
        while (at := self.samples - first) < len(rows):
            done = c_int64()
            try:
                self._call.step(rows[at:], out[at:], done)
            finally:
                self.samples += done.value

    def _take(self, block: object, keyword: str) -> tuple[Kind, bool]:
        """Checks a block against the bank's channels, and says whether it is one row alone."""
        width = len(self._channels)
        # With one channel, an array of one dimension is that channel's samples.
        is_one_row = isinstance(block, Real) if width == 1 else _is_row(block, width)
        if is_one_row:
            block = block.to_frame().T if hasattr(block, "to_frame") else np.asanyarray(block)[None]
        kind = kind_of(block, self._flags)
        x = kind.input
        if is_lazy(x.data):
            raise TypeError(f"`{keyword}` is lazy; compute it, or give it to rffbank.{self._job}")
        if x.data.shape[1] != width:
            raise ValueError(f"`{keyword}` has the shape {x.data.shape}; it must be rows × {width} channels")
        if x.words:
            raise TypeError(f"`{keyword}` has a column that holds no numbers: {x.names[min(x.words)]}")
        if self._is_named and x.labels is not None and x.names != self._channels:
            found, wanted = next(pair for pair in zip(x.names, self._channels, strict=True) if pair[0] != pair[1])
            raise ValueError(f"`{keyword}` has the channel {found!r} where the bank has {wanted!r}")
        return kind, is_one_row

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
        return f"<Bank: {self._job}, {len(self._channels)} channels, {self.samples} rows, {self.backend}>"

    def __getstate__(self) -> dict[str, Any]:
        with TemporaryDirectory(prefix="rffbank-") as folder:
            path = Path(folder, "state")
            self.save(path)
            checkpoint = path.read_bytes()
        channels = self._channels if self._is_named else len(self._channels)
        return {"job": self._job, "channels": channels, "flags": self._flags, "checkpoint": checkpoint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._job = state["job"]
        self._channels, self._is_named = _name_channels(state["channels"])
        self._flags = state["flags"]
        self._lock = threading.Lock()
        with TemporaryDirectory(prefix="rffbank-") as folder:
            path = Path(folder, "state")
            path.write_bytes(state["checkpoint"])
            self._open({**self._flags, "settings": None, "state": path})


def _name_channels(channels: object) -> tuple[list[str], bool]:
    """Returns each channel's name, and whether those are the caller's."""
    if isinstance(channels, Integral) and not isinstance(channels, bool):
        if not 1 <= int(channels) <= _MAX_CHANNELS:
            raise ValueError(f"`channels` is {channels}; it must be from 1 to {_MAX_CHANNELS}")
        return Input(np.empty((0, int(channels)))).names, False
    if not isinstance(channels, Iterable) or isinstance(channels, str | bytes):
        raise TypeError(f"`channels` is {channels!r:.60}; it must be a number of channels, or a list of their names")
    names = [str(name) for name in channels]
    if not names:
        raise ValueError("`channels` is empty; it must name at least one")
    return names, True


def _is_row(block: object, width: int) -> bool:
    if isinstance(block, list | tuple):
        return len(block) == width and isinstance(block[0], Real)
    return getattr(block, "shape", None) == (width,)


def _columns(data: Array, columns: list[int]) -> Array:
    """Returns some columns, with no copy if they are all of them in order."""
    return data if columns == list(range(data.shape[1])) else data[:, columns]
