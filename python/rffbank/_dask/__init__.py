"""Jobs on Dask arrays.

The channels are cut into groups and the rows into chunks. One task takes one group through one chunk, from the
checkpoint that the task before it left. So each group is a chain of pure tasks, and no chain waits for another.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, GraphNode, List, Task, TaskRef
from dask.typing import Key

from .._samples import Input, Output
from .plan import Plan, make_plan
from .preview import times_ahead
from .reading import Reading
from .task import filter_chunk

# A chunk is read once its chain has finished the chunk that is this many before it.
_CHUNKS_AHEAD = 2


def run_lazily(job: str, x: Input, flags: Mapping[str, object]) -> Output:
    """Returns a job's output as a Dask array. It checks the keywords, and computes no sample."""
    plan = make_plan(job, x, flags)
    array: Any = x.data
    rows = _join_short(array.chunks[0], plan.least_rows, plan.lookahead)
    targets = _columns(array, plan.columns).rechunk((rows, plan.widths))
    shared = [_columns(array, plan.shared).rechunk((rows, -1))] if plan.shared else []

    name = f"rffbank-{job}-{tokenize(array, plan, x.keys)}"
    graph = _chains(name, plan, targets, shared, x)
    layers = HighLevelGraph.from_collections(name, graph, dependencies=[targets, *shared])
    chunks = ((plan.ahead,) if plan.ahead else rows, tuple(group.outputs for group in plan.groups))
    result = da.Array(layers, name, chunks, meta=np.empty((0, 0), plan.dtype))
    if not plan.ahead:
        result = result.rechunk({0: array.chunks[0]})
    ahead = times_ahead(x, plan.groups[0].flags)
    return Output(job, result, plan.names, plan.sources, plan.classes, follows=plan.ahead > 0, ahead=ahead)


def _chains(name: str, plan: Plan, targets: da.Array, shared: list[da.Array], x: Input) -> dict[Key, GraphNode]:
    token = name.rpartition("-")[2]

    def key(role: str, *place: int) -> Key:
        return (f"rffbank-{role}-{token}", *place)

    reading = Reading([targets, *shared], token)
    graph: dict[Key, GraphNode] = {}

    def add(node: GraphNode) -> None:
        graph[node.key] = node

    add(DataNode(key("files"), plan.files))
    chunks, groups = targets.numblocks

    def blocks(t: int) -> list[list[Key]]:
        return [[(targets.name, t, g), *((part.name, t, 0) for part in shared)] for g in range(groups)]

    for g, group in enumerate(plan.groups):
        add(DataNode(key("group", g), group))
    for t, (start, end) in enumerate(pairwise(accumulate(targets.chunks[0], initial=0))):
        if x.keys:
            seen = slice(start, end + plan.lookahead)
            add(DataNode(key("times", t), [replace(times, cells=times.cells[seen]) for times in x.keys]))
        gates = [key("done", t - _CHUNKS_AHEAD, g) if t >= _CHUNKS_AHEAD else None for g in range(groups)]
        is_last = t == chunks - 1
        own = reading.hold_back(blocks(t), gates)
        following = reading.hold_back(blocks(t + 1), gates) if plan.lookahead and not is_last else [[]] * groups
        for g in range(groups):
            # A local scheduler takes the newest ready task first, and would leave every output unused until the chain
            # ended. Waiting for `done` leads it through the output, and so to the tasks that use it.
            done = TaskRef(key("done", t - 1, g)) if t > 0 else None
            state = TaskRef(key("state", t - 1, g)) if t > 0 else None
            both = key("filter", t, g)
            given = (TaskRef(key("group", g)), TaskRef(key("files")), TaskRef(key("times", t)) if x.keys else [])
            parts = (List(*map(TaskRef, own[g])), List(*map(TaskRef, following[g])))
            add(Task(both, filter_chunk, *given, *parts, plan.lookahead, state, is_last, done))
            output: Key = (name, t, g)
            if plan.ahead:
                # The result is the last task's forecast alone.
                output = (name, 0, g) if is_last else key("unused", t, g)
            add(Task(output, itemgetter(0), TaskRef(both)))
            add(Task(key("done", t, g), len, TaskRef(output)))
            add(Task(key("state", t, g), itemgetter(1), TaskRef(both)))
    return graph | reading.graph


def _join_short(chunks: tuple[int, ...], first: int, later: int) -> tuple[int, ...]:
    """Joins chunks until the first has at least so many rows, and each later one but the last. It drops empty ones."""
    joined = [0]
    for rows in filter(None, chunks):
        if joined[-1] >= max(first if len(joined) == 1 else later, 1):
            joined.append(0)
        joined[-1] += rows
    return tuple(joined)


def _columns(array: da.Array, columns: list[int]) -> Any:
    """Takes some columns. Dask is quicker with a slice than with a list."""
    span = range(columns[0], columns[-1] + 1)
    return array[:, span.start : span.stop] if columns == list(span) else array[:, columns]
