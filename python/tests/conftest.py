"""The tests need what `make test-python` builds."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def x():
    """Six channels of float64 with impulses and gaps. The last leaks into the others."""
    rng = np.random.default_rng(0)
    rows = np.arange(2500)[:, None]
    signal = np.sin(rows * rng.uniform(0.05, 0.4, 6)) + 0.02 * rng.standard_normal((len(rows), 6))
    signal[:, :5] += 0.8 * signal[:, 5:]
    signal[[700, 1500, 2100], [0, 1, 2]] += 30
    signal[1800:1802, 3] = np.nan
    return signal


@pytest.fixture
def command(tmp_path):
    """Runs the rffbank command on an array, and returns its output and its JSON."""

    def run(job, samples, *flags):
        source, result = tmp_path / "in.npy", tmp_path / "out.npy"
        np.save(source, samples)
        words = [ROOT / "bin/rffbank", job, source, "-o", result, "--json", *flags]
        printed = subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout
        return np.load(result), json.loads(printed)

    return run


@pytest.fixture
def python(tmp_path):
    """Runs a script in an interpreter of its own, outside the checkout, and returns what it prints."""

    def run(script, path=ROOT / "python", **environment):
        environment = {**os.environ, "PYTHONPATH": str(path), **environment}
        words = [sys.executable, "-c", script]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def assert_same_bits(got, want):
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_array_equal(got, want)
    assert np.array_equal(np.signbit(got[got == 0]), np.signbit(want[want == 0]))
