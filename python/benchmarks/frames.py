"""Times predict on long frames beside the same samples as an array. `make bench-python` runs it."""

import time
import warnings

import numpy as np
import pandas as pd

import rffbank

SERIES = 10_000
ROWS = 1000
ROUNDS = 2


def cpu_seconds(x: object) -> float:
    start = time.process_time()
    rffbank.predict(x, backend="cpu", threads=1, progress=False)
    return time.process_time() - start


def main() -> None:
    rng = np.random.default_rng(0)
    x = np.sin(np.arange(ROWS)[:, None] * rng.uniform(0.05, 0.5, SERIES)) + 0.05 * rng.standard_normal((ROWS, SERIES))
    names, times = pd.Index([f"s{i}" for i in range(SERIES)]), pd.date_range("2024", periods=ROWS, freq="h")
    by_series = pd.DataFrame({"unique_id": names.repeat(ROWS), "ds": np.tile(times, SERIES), "y": x.T.ravel()})
    cases = {
        "array": x,
        "sorted by series": by_series,
        "sorted by time": by_series.sort_values("ds", kind="stable", ignore_index=True),
        "each with holes of its own": by_series[rng.random(len(by_series)) > 0.002].reset_index(drop=True),
    }
    warnings.simplefilter("ignore", rffbank.RffbankWarning)
    best = dict.fromkeys(cases, np.inf)
    for _ in range(ROUNDS):
        for name, samples in cases.items():
            best[name] = min(best[name], cpu_seconds(samples))
    for name, seconds in best.items():
        print(f"{name:28}{seconds:5.2f} CPU seconds  {seconds / best['array']:4.2f} × array")


if __name__ == "__main__":
    main()
