"""One call of the library: a Spec, with arrays in place of its recordings."""

import json
import logging
import weakref
from collections.abc import Sequence
from ctypes import c_int64
from types import TracebackType

import numpy as np

from ._errors import exception, warn
from ._keywords import Spec
from ._library import Json, Memory, is_forked, library, take_json
from ._progress import Listener
from ._samples import Array, Input, Output

# Python looks for Ctrl-C only between calls into C, so none waits for longer than this.
_MILLISECONDS = 100

_log = logging.getLogger("rffbank")


class Call:
    """A call that is not yet released. Leaving its `with` block stops it.

    outputs lists the keywords whose files are to be arrays.
    """

    def __init__(self, action: str, verb: str, x: Input, spec: Spec, outputs: Sequence[str] = ("output",)) -> None:
        self._verb = verb
        self._spec = {**spec, **{keyword: keyword for keyword in outputs}}
        self.reply: Json = {}
        request = {"action": action, "verb": verb, "spec": self._spec, "outputs": outputs, "input": _describe(x)}
        self._id = library().rffbank_new(json.dumps(request).encode(), *_span(x.data))
        # The library may read these until the call has ended.
        self._lent: Array | None = x.data
        self.release = weakref.finalize(self, _release, self._id)
        # A caller's own exit handler may still want to save its bank.
        self.release.atexit = False  # type: ignore[misc]

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.release()

    def finish(self, listener: Listener | None = None) -> Json:
        """Carries out the call, and returns its reply or raises its error."""
        done, total = c_int64(), c_int64()
        ended = False
        while not ended:
            ended = library().rffbank_wait(self._id, _MILLISECONDS, done, total)
            if listener:
                listener(done.value, total.value)
        self._lent = None
        self.reply = take_json(library().rffbank_reply(self._id))
        if "error" in self.reply:
            raise exception(self.reply["error"])
        return self.reply

    def tell(self) -> list[str]:
        """Gives the reply's warnings, and logs and returns its notes."""
        notes: list[str] = self.reply.get("notes", [])
        for note in notes:
            _log.info("%s", note)
        for warning in self.reply.get("warnings", []):
            warn(warning)
        return notes

    def take(self, keyword: str = "output") -> Output:
        """Hands over an output, with no copy."""
        made = self.reply["outputs"][keyword]
        address = library().rffbank_take(self._id, keyword.encode())
        data = np.asarray(Memory(address, (made["rows"], len(made["names"])), made["type"]))
        return Output(self._verb, data, made["names"], made["sources"], made["classes"], "ahead" in self._spec)

    def step(self, block: Array, out: Array, rows: c_int64) -> None:
        """Steps an opened bank for a short while, and sets how many rows that was. The arrays are C-ordered float32."""
        arguments = (block.ctypes.data, block.size, out.ctypes.data, out.size, _MILLISECONDS, rows)
        _check(library().rffbank_step(self._id, *arguments))

    def save(self, path: str) -> None:
        """Writes an opened bank's checkpoint."""
        _check(library().rffbank_save(self._id, path.encode()))


def _describe(x: Input) -> Json:
    rows, columns = x.data.shape
    row_stride, column_stride = x.data.strides
    return {
        "type": x.data.dtype.str,
        "rows": rows,
        "columns": columns,
        "row_stride": row_stride,
        "column_stride": column_stride,
        "rate": x.rate,
        "names": None if x.labels is None else x.names,
        "units": x.units,
        "triggers": x.triggers,
        "words": x.words,
    }


def _span(data: Array) -> tuple[int, int, int]:
    """Returns the address and size of the memory that an array covers, and the offset of its first sample there."""
    if data.size == 0:
        return 0, 0, 0
    reaches = [(length - 1) * stride for length, stride in zip(data.shape, data.strides, strict=True)]
    first = -sum(reach for reach in reaches if reach < 0)
    return data.ctypes.data - first, sum(map(abs, reaches)) + data.itemsize, first


def _check(error: int | None) -> None:
    if error:
        raise exception(take_json(error))


def _release(call: int) -> None:
    if not is_forked():
        library().rffbank_release(call)
