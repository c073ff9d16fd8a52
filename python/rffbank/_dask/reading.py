"""Keeps the reading of the input in step with the chains.

A chain cannot be hurried, so Dask's idle threads would read on until the whole input was in memory. Therefore each
task of the input is copied, and the copy also depends on a *gate*: a task that ends when its chain is nearly there.

The copy is also marked as a producer of data, which a cluster gives only to a worker that has no backlog. Without
that, the chains would run on while their output waited to be stored. Dask has only a private argument for the
mark, so pyproject.toml bounds its version, and test_output_is_used_as_it_is_made fails if the mark is not honoured.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import dask
import dask.array as da
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, GraphNode, List, Task, TaskRef
from dask.typing import Key
from dask.utils import key_split


class Reading:
    """The tasks that make some arrays. `graph` has those that have been copied so far."""

    def __init__(self, arrays: Sequence[da.Array], token: str) -> None:
        layers = HighLevelGraph.merge(*(array.dask for array in arrays))
        with dask.config.set({"optimization.fuse.active": True}):
            self._tasks: dict[Key, GraphNode] = da.optimize(layers, [array.__dask_keys__() for array in arrays])
        self._token = token
        self._copies: dict[Key, Key] = {}
        self.graph: dict[Key, GraphNode] = {}

    def hold_back(self, blocks: Sequence[Sequence[Key]], gates: Sequence[Key | None]) -> list[list[Key]]:
        """Takes each chain's blocks and gate for the next chunk of rows, and returns the keys of the blocks' copies."""
        waits_for: dict[Key, list[Key | None]] = defaultdict(list)
        for own, gate in zip(blocks, gates, strict=True):
            for key in self._new_ancestors(own):
                waits_for[key].append(gate)

        for key in waits_for:
            self._copies[key] = (f"{key_split(key)}-{self._token}", len(self._copies))
        for key, own_gates in waits_for.items():
            task = self._tasks[key]
            needs = list(task.dependencies)
            # A task that needs one which is held back is held back already.
            is_first = waits_for.keys().isdisjoint(needs)
            held = [TaskRef(gate) for gate in own_gates if gate and is_first]
            values = List(*(TaskRef(self._copy_of(need)) for need in needs))
            copy = self._copies[key]
            self.graph[copy] = Task(copy, partial(_evaluate, task, needs), values, *held, _data_producer=bool(held))
        return [[self._copy_of(key) for key in own] for own in blocks]

    def _new_ancestors(self, keys: Sequence[Key]) -> list[Key]:
        """Lists the tasks that some keys need and that no earlier chunk did."""
        found: dict[Key, None] = {}
        pending = list(keys)
        while pending:
            key = pending.pop()
            # One that is absent is a future, whose value is on the cluster.
            task = self._tasks.get(key)
            if isinstance(task, DataNode):
                self.graph[key] = task
            elif task is not None and key not in found and key not in self._copies:
                found[key] = None
                pending.extend(sorted(task.dependencies, key=str))
        return list(found)

    def _copy_of(self, key: Key) -> Key:
        return self._copies.get(key, key)


def _evaluate(task: GraphNode, needs: list[Key], values: list[Any], *_gates: int) -> Any:
    return task(dict(zip(needs, values, strict=True)))
