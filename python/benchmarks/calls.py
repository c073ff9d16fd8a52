"""Times calls from Python beside gpubench, and two threads beside one. `make bench-python` runs it."""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

import rffbank

CHANNELS = 4096
BLOCK = 256


def tones(rows: int) -> NDArray[np.float32]:
    """A tone in noise on each channel."""
    rng = np.random.default_rng(0)
    phases = np.arange(rows, dtype=np.float32)[:, None] * rng.uniform(0.05, 0.5, CHANNELS).astype(np.float32)
    x: NDArray[np.float32] = np.sin(phases) + 0.05 * rng.standard_normal(phases.shape, np.float32)
    return x


def speed(steps: int, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return steps / (time.perf_counter() - start)


def gpubench(path: str, threads: int) -> float:
    flags = f"run --json --backend cpu --duration 2s --filters {CHANNELS} --block {BLOCK} --threads {threads}"
    return float(json.loads(subprocess.check_output([path, *flags.split()]))["steps_per_second"])


def stepping(x: NDArray[np.float32], threads: int, banks: int = 1) -> float:
    """Steps each of some banks through x in a Python thread of its own."""
    opened = [rffbank.Bank(CHANNELS, backend="cpu", threads=threads) for _ in range(banks)]
    for bank in opened:
        bank.calibrate(x[:BLOCK])
        bank.step(x[:BLOCK])

    def step(bank: rffbank.Bank) -> None:
        for row in range(0, len(x), BLOCK):
            bank.step(x[row : row + BLOCK])

    with ThreadPoolExecutor(banks) as pool:
        return speed(banks * x.size, lambda: list(pool.map(step, opened)))


def calling(x: NDArray[np.float32], threads: int) -> float:
    """Includes making the bank, calibrating and scoring."""
    return speed(x.size, lambda: rffbank.predict(x, backend="cpu", threads=threads, progress=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpubench", help="the path of that command")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the best of so many")
    options = parser.parse_args()
    x = tones(options.rows)
    short = x[: 16 * BLOCK]

    # Each case, with the one that it is compared with.
    cases: dict[str, tuple[Callable[[], float], str]] = {
        "gpubench, 1 thread": (lambda: gpubench(options.gpubench, 1), "gpubench, 1 thread"),
        "Bank.step, 1 thread": (lambda: stepping(short, 1), "gpubench, 1 thread"),
        "predict, 1 thread": (lambda: calling(x, 1), "gpubench, 1 thread"),
        "gpubench, 2 threads": (lambda: gpubench(options.gpubench, 2), "gpubench, 2 threads"),
        "Bank.step, 2 threads": (lambda: stepping(short, 2), "gpubench, 2 threads"),
        "predict, 2 threads": (lambda: calling(x, 2), "gpubench, 2 threads"),
        "2 Python threads, a bank each": (lambda: stepping(short, 1, banks=2), "Bank.step, 1 thread"),
    }
    best = dict.fromkeys(cases, 0.0)
    for _ in range(options.rounds):
        for name, (measure, _peer) in cases.items():
            best[name] = max(best[name], measure())
    print(f"{CHANNELS} channels; predict has {options.rows} rows, and the others blocks of {BLOCK}")
    for name, (_, peer) in cases.items():
        ratio = f"{best[name] / best[peer]:5.2f} × {peer}" if peer != name else ""
        print(f"{name:31}{best[name] / 1e6:6.2f} million steps/s  {ratio}")


if __name__ == "__main__":
    main()
