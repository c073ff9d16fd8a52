import os
import signal
import time

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from conftest import assert_same_bits
from dask.callbacks import Callback
from distributed import Client, LocalCluster

import rffbank

# A chunk is scored alone, and a short one may come out worse.
pytestmark = pytest.mark.filterwarnings("ignore:.*came out")

JOBS = [("predict", {}), ("clean", {}), ("cancel", {"ref": [5, 1]})]


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with Client(cluster, set_as_default=False) as client:
            yield client


def random_chunks(rng, length, most):
    cuts = np.sort(rng.integers(0, length, rng.integers(0, most)))
    return tuple(np.diff([0, *cuts, length]).tolist())


@pytest.mark.parametrize(("job", "flags"), JOBS)
def test_any_chunking_gives_the_bits_of_one_process(cluster, x, job, flags):
    x[:, 4] = np.arange(len(x)) % 400 == 0  # a trigger
    function, rng = getattr(rffbank, job), np.random.default_rng(1)
    want = function(x, **flags)
    for chunks in [-1, (700, 1), *((random_chunks(rng, len(x), 9), random_chunks(rng, 6, 4)) for _ in range(4))]:
        lazy = function(da.from_array(x, chunks), **flags)
        assert (lazy.shape, lazy.dtype) == (want.shape, want.dtype)
        assert_same_bits(lazy.compute(scheduler=cluster), want)


@pytest.mark.parametrize("rows", [1200, 3])
def test_clean_sees_past_the_end_of_a_chunk(x, rows):
    x = x[:1250]
    x[1199:, 0] += 30  # a step
    x[1199:1201, 1] += 30  # an impulse
    want = rffbank.clean(x)
    assert want[1199, 0] > 25 > want[1199:1201, 1].max()
    assert_same_bits(rffbank.clean(da.from_array(x, (rows, 4))).compute(scheduler="sync"), want)
    assert rffbank.clean(x, live=True)[1199, 0] < 25


@pytest.mark.parametrize(("job", "flags"), JOBS)
def test_a_worker_may_be_killed_midway(cluster, x, job, flags, tmp_path):
    def kill_once(block, block_id=None):
        if block_id == (6, 0) and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    function, x = getattr(rffbank, job), x.astype(np.float32)
    lazy = function(da.from_array(x, (250, 3)).map_blocks(kill_once, dtype=x.dtype), **flags)
    assert_same_bits(lazy.compute(scheduler=cluster), function(x, **flags))
    assert (tmp_path / "killed").exists()


def test_from_zarr_to_zarr(cluster, x, tmp_path):
    da.from_array(x, (400, 2)).to_zarr(tmp_path / "in.zarr")
    cleaned = rffbank.clean(rffbank.cancel(da.from_zarr(tmp_path / "in.zarr"), ref=0))
    cleaned.to_zarr(tmp_path / "out.zarr", compute=False).compute(scheduler=cluster)
    assert_same_bits(da.from_zarr(tmp_path / "out.zarr"), rffbank.clean(rffbank.cancel(x, ref=0)))


def test_an_input_may_be_held_on_the_cluster(cluster, x):
    lazy = rffbank.clean(cluster.persist(da.from_array(x, (1000, 3))))
    assert_same_bits(lazy.compute(scheduler=cluster), rffbank.clean(x))


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ("predict", {"channels": [5, 0, 3], "horizon": 2, "calibrate": 0}),
        ("predict", {"season": 24, "ahead": 7}),
        ("identify", {"input": 5, "target": [0, 1, 2], "feedback": 2}),
        ("clean", {"channels": [4, 0]}),
        ("clean", {"array": True}),
        ("clean", {"offline": True}),
        ("cancel", {"ref": 5, "offline": True}),
        ("cancel", {"mains": 50, "sample_rate": 1000}),
        ("identify", {"input": [5, 3], "target": "0-2", "delay": 2}),
        ("classify", {"label": 4, "classes": [0, 1]}),
    ],
)
def test_other_flags_give_the_bits_of_one_process(x, job, flags):
    x[:, 4] = np.arange(len(x)) % 400 == 0
    function = getattr(rffbank, job)
    assert_same_bits(function(da.from_array(x, (600, 2)), **flags).compute(), function(x, **flags))


def test_settings_and_a_trained_model_travel_with_the_tasks(x, tmp_path):
    lazy, state = da.from_array(x, (900, 4)), tmp_path / "model"
    settings = rffbank.tune("predict", lazy, effort=0.01, rows=1000, features=24)
    assert_same_bits(
        rffbank.predict(lazy, settings=settings).compute(), rffbank.predict(x, settings=settings, state=state)
    )
    frozen, want = (rffbank.predict(kind, state=state, freeze=True) for kind in (lazy, x))
    state.unlink()
    assert_same_bits(frozen.compute(), want)


@pytest.mark.parametrize("dtype", ["i2", "i4", "f4", "?", ">f8", "longdouble"])
@pytest.mark.parametrize("is_masked", [False, True])
def test_dask_takes_what_numpy_takes(x, dtype, is_masked):
    samples = (np.nan_to_num(x[:1200, :2]) * 100).astype(dtype)
    if is_masked:
        samples = np.ma.MaskedArray(samples, np.arange(samples.size) == 2201)
    got, want = rffbank.clean(da.from_array(samples, (1000, 1), asarray=False)).compute(), rffbank.clean(samples)
    assert type(got) is type(want)
    np.testing.assert_array_equal(got, want)


def test_a_channel_far_from_zero_is_never_rounded(x, tmp_path):
    far = x[:1200, :2] + [0, 1e9]
    lazy = da.from_array(far, (1100, 1))
    assert_same_bits(rffbank.clean(lazy).compute(), rffbank.clean(far))
    for job, flags in [("predict", {}), ("predict", {"ahead": 3}), ("cancel", {"ref": 0}), ("cancel", {"ref": 1})]:
        function = getattr(rffbank, job)
        assert_same_bits(function(lazy, **flags).compute(), function(far, **flags))
    lazy.to_zarr(tmp_path / "far.zarr")
    assert_same_bits(rffbank.predict(da.from_zarr(tmp_path / "far.zarr")).compute(), rffbank.predict(far))
    assert_same_bits(rffbank.predict(lazy + 1).compute(), rffbank.predict(far + 1))
    # Nothing is computed to find out that this one is near zero.
    assert_same_bits(rffbank.predict(lazy % 1).compute(), rffbank.predict(far % 1).astype(np.float64))


def test_a_lazy_xarray_stays_lazy_and_keeps_its_trigger(x):
    array = xr.DataArray(x.T, {"sensor": ["a", "b", "c", "d", "Status", "ECG"]}, ("sensor", "time"))
    lazy = rffbank.cancel(array.chunk(time=800, sensor=2), ref="ECG")
    assert lazy.chunks
    xr.testing.assert_identical(lazy.compute(), rffbank.cancel(array, ref="ECG"))


def test_a_lazy_forecast_goes_on_by_the_same_calendar(x):
    array = xr.DataArray(x[:1200, 0], {"time": xr.date_range("2024", periods=1200, freq="bh")})
    xr.testing.assert_identical(rffbank.predict(array.chunk(500), ahead=20).compute(), rffbank.predict(array, ahead=20))


def test_the_input_is_read_only_as_the_filters_need_it(x):
    read, filtered, leads = [], [], []

    def source(block):
        read.append(1)
        leads.append(len(read) - len(filtered))
        return block

    array = da.from_array(x, (50, 6)).map_blocks(source, meta=x[:0])
    # At an unknown rate, the first task would need all these rows to look for an echo.
    lazy = rffbank.cancel(array, ref=5, calibrate=50, sample_rate=250)
    assert not read
    with Callback(posttask=lambda key, *_: "filter" in str(key) and filtered.append(1)):
        dask.compute(lazy, num_workers=8, optimize_graph=False)
    assert len(read) == 50
    assert max(leads) <= 3


@pytest.mark.parametrize("scheduler", ["sync", "cluster"])
@pytest.mark.parametrize("use", ["store", "sum"])
def test_output_is_used_as_it_is_made(cluster, x, scheduler, use, tmp_path):
    def count(block, change):
        time.sleep(0.01 if change > 0 else 0)
        with (tmp_path / "changes").open("a") as changes:
            changes.write(f"{change}\n")
        return block

    # Reading is slow and there are more chains than threads, so no thread is free to take up what they leave.
    read = da.from_array(x[:1500], (25, 1)).map_blocks(count, +1, meta=x[:0])
    used = rffbank.clean(read, calibrate=25).map_blocks(count, -1, meta=x[:0])
    lazy = used.sum() if use == "sum" else used.to_zarr(tmp_path / "out.zarr", compute=False)
    lazy.compute(scheduler=cluster if scheduler == "cluster" else scheduler)

    chunks_held = np.loadtxt(tmp_path / "changes").cumsum()
    assert len(chunks_held) == 2 * read.npartitions == 720
    assert chunks_held.max() <= 4 * read.numblocks[1]


@pytest.mark.parametrize(
    ("flags", "says"),
    [({"forget": 7}, "`forget`"), ({"report": "a.html"}, "`report`"), ({"state": "a"}, "`state` needs `freeze`")],
)
def test_a_bad_keyword_is_refused_before_any_task_runs(x, flags, says):
    with pytest.raises(ValueError, match=says):
        rffbank.clean(da.from_array(x), **flags)


def test_a_long_path_has_the_same_bits_in_any_chunks() -> None:
    far = np.random.default_rng(0).standard_normal(44_000)
    x = np.c_[far, np.roll(far, 300)].astype(np.float32)
    whole = rffbank.cancel(x, ref=0, sample_rate=2000)
    assert whole[14_000:].std() < 0.1
    lazy = rffbank.cancel(da.from_array(x, chunks=(1000, 2)), ref=0, sample_rate=2000)
    np.testing.assert_array_equal(lazy.compute(), whole)
