"""One call of the library: a Spec, with arrays in place of its recordings."""

import functools
import json
import logging
import weakref
from collections.abc import Mapping
from ctypes import c_int64
from pathlib import Path
from types import TracebackType

import numpy as np

from ._errors import exception, warn
from ._keywords import IN_MEMORY, Spec, make_spec, settings_of
from ._library import Json, Memory, is_forked, library, take_json
from ._progress import Listener
from ._samples import Array, Input, Key, Output

# Python looks for Ctrl-C only between calls into C, so none waits for longer than this.
_MILLISECONDS = 100

# The output that says which of a long frame's rows have results.
_ORIGINS = "origins"
_CHECKPOINT = "checkpoint"

_log = logging.getLogger("rffbank")


class Call:
    """A call that is not yet released. Leaving its `with` block stops it."""

    def __init__(self, action: str, verb: str, x: Input, spec: Spec, bank: "Call | None" = None) -> None:
        self._verb, self.spec = verb, spec
        self.reply: Json = {}
        # What is in memory has its keyword for a path.
        outputs = [keyword for keyword, value in spec.items() if value is IN_MEMORY]
        lent = {keyword: np.frombuffer(value, np.uint8) for keyword, value in spec.items() if isinstance(value, bytes)}
        request = {
            "action": action,
            "verb": verb,
            "spec": spec | {keyword: keyword for keyword in (*outputs, *lent)},
            "outputs": [*outputs, _ORIGINS, _CHECKPOINT],
            "bank": bank._id if bank else 0,
            "input": _describe(x) | {"spells_times": "ahead" in spec, "spells_rows": "events" in spec},
        }
        self._id: int = library().rffbank_new(json.dumps(request).encode(), *_span(x.data))
        lent |= {f"key {i}": np.ascontiguousarray(key.cells) for i, key in enumerate(x.keys)}
        for path, cells in lent.items():
            library().rffbank_lend(self._id, path.encode(), cells.ctypes.data, cells.nbytes)
        # The library may read these until the call has ended.
        self._lent = [x.data, *lent.values()]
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
        self._lent = []
        return self.ask()

    def ask(self) -> Json:
        """Returns the reply of a call that has ended, as it stands now."""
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
        return Output(
            self._verb,
            self._take_array(keyword, 1 if made["series"] else len(made["names"])),
            made["names"],
            made["sources"],
            made["classes"],
            follows="ahead" in self.spec,
            rate=made["rate"],
            time=made["time"] or (),
            series=made["series"] or (),
            ahead={int(column): cells for column, cells in (made["ahead"] or {}).items()},
            origins=self._origins,
        )

    def take_file(self, keyword: str) -> bytes:
        """Returns the contents of a file that the call has written, whether in memory or not."""
        if self.spec[keyword] is IN_MEMORY:
            return self._take_array(keyword, 1).tobytes()
        return Path(self.spec[keyword]).read_bytes()

    @functools.cached_property
    def _origins(self) -> Array | None:
        return self._take_array(_ORIGINS, 1)[:, 0] if _ORIGINS in self.reply["outputs"] else None

    def _take_array(self, path: str, columns: int) -> Array:
        made = self.reply["outputs"][path]
        address = library().rffbank_take(self._id, path.encode())
        return np.asarray(Memory(address, (made["rows"], columns), made["type"]))

    def step(self, block: Array, out: Array, rows: c_int64) -> None:
        """Steps an opened bank for a short while, and sets how many rows that was. The arrays are C-ordered float32."""
        arguments = (block.ctypes.data, block.size, out.ctypes.data, out.size, _MILLISECONDS, rows)
        _check(library().rffbank_step(self._id, *arguments))

    def save(self, path: str) -> None:
        """Writes an opened bank's checkpoint."""
        _check(library().rffbank_save(self._id, path.encode()))

    def checkpoint(self) -> bytes:
        """Returns an opened bank's checkpoint."""
        self.save(_CHECKPOINT)
        self.ask()
        return self._take_array(_CHECKPOINT, 1).tobytes()


def inspect(x: Input, given: Mapping[str, object]) -> Json:
    """Returns what the library takes an input for: its "channels", "time_columns" and "rate", and if it is "long"."""
    reading = {keyword: value for keyword, value in given.items() if keyword in settings_of("info")}
    with Call("inspect", "info", x, make_spec("info", reading, x)) as call:
        found: Json = call.finish()["input"]
    return found


def spec_for(verb: str, given: Mapping[str, object], x: Input) -> Spec:
    """Returns the keywords as a Spec. The channels that they choose of a long frame are its series."""
    settings = settings_of(verb)
    chooses = any(settings[keyword].takes == "CH" for keyword in given if keyword in settings)
    if x.is_table and chooses and "label" not in given and (found := inspect(x, given)).get("long"):
        names = [channel["name"] for channel in found["channels"]]
        labels = [int(name) if name.removeprefix("-").isdecimal() else name for name in names]
        return make_spec(verb, given, x, series=Input(np.empty((0, len(labels))), labels))
    return make_spec(verb, given, x)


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
        "auxiliary": x.auxiliary,
        "bad": x.bad,
        "breaks": x.breaks,
        "own_rows": x.own_rows,
        "words": x.words,
        "is_table": x.is_table,
        "keys": [_describe_key(key, f"key {i}") for i, key in enumerate(x.keys)],
    }


def _describe_key(key: Key, path: str) -> Json:
    described = {"name": key.name, "column": key.column, "zone": key.zone, "words": key.words}
    return described | {"path": path, "type": key.cells.dtype.str}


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
