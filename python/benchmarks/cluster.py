"""Measures clean on a local Dask cluster: speed, memory and the cost of a task. `make bench-dask` runs it."""

import argparse
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import rffbank

CHANNELS = 512
CHUNK_ROWS, CHUNK_CHANNELS = 20_000, 128


@contextmanager
def cluster(workers: int) -> Iterator[Any]:
    """Starts one-thread workers, and has each of them load the package."""
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **local) as started, Client(started) as client:
        client.run(warm_up)
        yield client


def warm_up() -> None:
    rffbank.clean(da.ones((10, 1))).compute(scheduler="sync")


def noise(rows: int, channels: int, chunks: tuple[int, int]) -> Any:
    return da.random.default_rng(0).standard_normal((rows, channels), chunks=chunks, dtype=np.float32)


def zarr_to_zarr(source: Path, rows: int, channels: int = CHANNELS) -> float:
    """Returns the seconds taken to clean the first rows and channels of a store."""
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        rffbank.clean(da.from_zarr(source)[:rows, :channels]).to_zarr(Path(folder, "out.zarr"))
        return time.perf_counter() - start


def peak_mib() -> float:
    """The process's peak resident memory, as Linux counts it."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def measure_speed(source: Path, rows: int, rounds: int) -> None:
    seconds = {}
    for workers in (1, 2):
        with cluster(workers):
            seconds[workers] = min(zarr_to_zarr(source, rows) for _ in range(rounds))
        speed = rows * CHANNELS / seconds[workers] / 1e6
        print(f"{workers} worker(s), {rows} rows: {seconds[workers]:.1f} s, {speed:.1f} million steps/s")
    print(f"two workers are {seconds[1] / seconds[2]:.2f} times as fast as one")


def measure_memory(source: Path, rows: int) -> None:
    # With one chain, the second worker is idle and could read ahead.
    for channels in (CHANNELS, CHUNK_CHANNELS):
        for length in (rows, 10 * rows):
            with cluster(2) as client:
                zarr_to_zarr(source, length, channels)
                print(f"{channels} channels, {length} rows: peak {max(client.run(peak_mib).values()):.0f} MiB a worker")


def measure_task() -> None:
    """Times chains of tasks that have next to no rows."""
    tasks = 50
    with cluster(1):
        for channels in (1, CHUNK_CHANNELS, 1024):
            chain = rffbank.clean(noise(tasks, channels, (1, channels)), calibrate=0).sum()
            start = time.perf_counter()
            chain.compute()
            milliseconds = 1000 * (time.perf_counter() - start) / tasks
            kilobytes = len(pickle.dumps(rffbank.Bank(channels, "clean"))) / 1000
            print(f"a task of {channels} channel(s): {milliseconds:.0f} ms, and a state of {kilobytes:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "memory", "task"], help="speed, memory or task")
    parser.add_argument("--rounds", type=int, default=2, help="each speed is the best of so many")
    options = parser.parse_args()
    rows = 4 * CHUNK_ROWS
    print(f"clean on {CHANNELS} channels, in chunks of {CHUNK_ROWS} × {CHUNK_CHANNELS}")
    with TemporaryDirectory() as folder:
        source = Path(folder, "in.zarr")
        noise((10 if "memory" in options.parts else 2) * rows, CHANNELS, (CHUNK_ROWS, CHUNK_CHANNELS)).to_zarr(source)
        if "speed" in options.parts:
            measure_speed(source, 2 * rows, options.rounds)
        if "memory" in options.parts:
            measure_memory(source, rows)
    if "task" in options.parts:
        measure_task()


if __name__ == "__main__":
    main()
