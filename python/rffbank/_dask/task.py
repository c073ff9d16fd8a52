"""What a worker runs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._call import Call
from .._keywords import IN_MEMORY, Spec
from .._samples import Array, Input, Key, Output, in_type_of, with_gaps


@dataclass(frozen=True)
class Group:
    """Some channels, and the job to do on them."""

    job: str
    flags: Spec
    # It describes the group's own channels and then the shared ones, and has no rows.
    input: Input
    # The number and type of the columns that the group writes.
    outputs: int
    dtype: np.dtype[Any]
    # Whether the output keeps every digit of a sample that is unchanged.
    exact: bool


def filter_chunk(
    group: Group,
    files: Mapping[str, bytes],
    times: list[Key],
    parts: list[Array],
    following: list[Array],
    lookahead: int,
    state: bytes | None,
    is_last: bool,
    _gate: int | None,
) -> tuple[Array, bytes | None]:
    """Returns a chunk's output and the checkpoint after it. The parts lie side by side.

    following has the parts of the next chunk, or none, of which the job sees the first `lookahead` rows.
    """
    parts = [with_gaps(part) for part in parts]
    data = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
    own_rows = len(data)
    if following:
        data = np.concatenate([data, np.hstack([with_gaps(part[:lookahead]) for part in following])])
    group = replace(group, input=replace(group.input, keys=times, own_rows=own_rows))
    output, state, call = run_group(group, {**files, "state": state} if state else files, data, is_last)
    call.tell()
    if output.data.itemsize > group.dtype.itemsize:
        raise ValueError(
            "a channel lies so far from zero that float32 would round its changes, and the result's type was set "
            "by its first rows, which were flat; subtract the channel's level first, as in x - x[0]"
        )
    if group.exact and output.data.dtype != group.dtype:
        # A trigger in another group has made the whole output keep the input's type.
        return in_type_of(parts[0], output.data), state
    return output.data.astype(group.dtype, copy=False), state


def run_group(
    group: Group, files: Mapping[str, bytes], data: Array, is_last: bool
) -> tuple[Output, bytes | None, Call]:
    """Runs a group's job. files has the contents of each keyword that names one."""
    spec = group.flags | dict(files) | {"output": IN_MEMORY} | ({} if is_last else {"save_state": IN_MEMORY})
    with Call("run", group.job, replace(group.input, data=data), spec) as call:
        call.finish()
        return call.take(), None if is_last else call.take_file("save_state"), call
